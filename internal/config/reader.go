package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sentinel/internal/text"
)

// maxMessages bounds the errors and the warnings of one load.
const maxMessages = 20

// unbounded is the top of a range that has none. It keeps any unit from overflowing.
const unbounded = math.MaxInt32

// reader turns the merged entries into typed values. Each method takes a key's
// name and default, and notes a bad value instead of stopping, so that one load
// reports them all. The zero reader gives every default.
type reader struct {
	root     string
	known    names
	written  []entry
	values   map[string]*entry
	appended map[string][]*entry
	// rulesOnly is set by LoadRules.
	rulesOnly bool
	// learnt counts the aliases and models among known.
	learnt int
	// item is the object whose keys this reader holds, if it reads one of a list.
	item *entry

	// asked collects the names of keys, when it is not nil.
	asked names
	// noted collects each key's shape and value, when noting is set.
	noting bool
	noted  []Key

	problems []error
	warnings []string
}

func (r *reader) warn(e *entry, format string, args ...any) {
	if len(r.warnings) < maxMessages && !r.rulesOnly {
		r.warnings = append(r.warnings, e.place()+": "+fmt.Sprintf(format, args...))
	}
}

func (r *reader) fail(e *entry, format string, args ...any) {
	if len(r.problems) < maxMessages {
		r.problems = append(r.problems, errors.New(e.place()+": "+fmt.Sprintf(format, args...)))
	}
}

func (r *reader) refuse(e *entry, advice string) {
	r.fail(e, "%s is %s; %s", e.name, describeAs(e.name, e.value), advice)
}

func describe(value gjson.Result) string {
	const longest = 60
	switch {
	case value.IsObject():
		return "an object"
	case value.IsArray():
		return "a list"
	case len(value.Raw) > longest:
		return text.Line(text.Cut(value.Raw, longest)) + "…"
	}
	return text.Line(value.Raw)
}

func (r *reader) lookUp(name string) *entry {
	if r.asked != nil {
		r.asked = append(r.asked, name)
	}
	return r.values[name]
}

// single looks up a key that is no list. It returns nil if the key is unset.
func (r *reader) single(name string) *entry {
	for _, e := range r.appended[name] {
		r.fail(e, "%s is no list, so nothing can be appended to it; remove the +", name)
	}
	return r.lookUp(name)
}

// word is a value as typed, whether or not it was quoted.
func word(value gjson.Result) string {
	if value.Type == gjson.String {
		return strings.ToLower(strings.TrimSpace(value.Str))
	}
	return value.Raw
}

func asBool(value gjson.Result) (on, ok bool) {
	switch word(value) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func asNumber(value gjson.Result) (float64, bool) {
	n, err := strconv.ParseFloat(word(value), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func (r *reader) boolean(name string, fallback bool) (v bool) {
	if r.noting {
		defer func() { r.note(name, typed("boolean"), v) }()
	}
	e := r.single(name)
	if e == nil {
		return fallback
	}
	on, ok := asBool(e.value)
	if !ok {
		r.refuse(e, "use true or false")
	}
	return on
}

func (r *reader) integer(name string, fallback, least, most int) (v int) {
	if r.noting {
		defer func() { r.note(name, ranged("integer", float64(least), float64(most)), v) }()
	}
	e := r.single(name)
	if e == nil {
		return fallback
	}
	n, ok := asNumber(e.value)
	whole := ok && n == math.Trunc(n)
	if whole && n >= float64(least) && (n <= float64(most) || most == unbounded) {
		return int(min(n, unbounded))
	}
	allowed := fmt.Sprintf("%d to %d", least, most)
	if most == unbounded {
		allowed = fmt.Sprintf("%d or more", least)
	}
	switch {
	case least == -unbounded:
		allowed = "a whole number"
	case !whole:
		allowed = "a whole number, " + allowed
	}
	r.refuse(e, "use "+allowed)
	return fallback
}

func (r *reader) duration(name string, unit time.Duration, fallback, least, most int) time.Duration {
	return time.Duration(r.integer(name, fallback, least, most)) * unit
}

// amount reads a number that may have a fraction.
func (r *reader) amount(name string, fallback, least float64) (v float64) {
	if r.noting {
		defer func() { r.note(name, ranged("number", least, unbounded), v) }()
	}
	e := r.single(name)
	if e == nil {
		return fallback
	}
	n, ok := asNumber(e.value)
	if !ok || n < least {
		r.refuse(e, fmt.Sprintf("use a number, %g or more", least))
		return fallback
	}
	return min(n, unbounded)
}

// check returns a string in the form that Config holds, or advice on what to
// write instead.
type check func(s string) (clean, advice string)

// text reads a string. A blank one is unset.
func (r *reader) text(name, fallback string, checks ...check) (v string) {
	if r.noting {
		defer func() { r.note(name, typed("string"), v) }()
	}
	e := r.single(name)
	if e == nil {
		return fallback
	}
	if e.value.Type != gjson.String {
		// The value is not shown, since it may be a secret.
		r.fail(e, "%s is not a string; use text in double quotes", name)
		return fallback
	}
	s := strings.TrimSpace(e.value.Str)
	if s == "" {
		return fallback
	}
	s, advice := apply(checks, s)
	if advice != "" {
		r.refuse(e, advice)
		return fallback
	}
	return s
}

func apply(checks []check, s string) (clean, advice string) {
	if strings.ContainsRune(s, 0) {
		return "", "remove the NUL character"
	}
	if !utf8.ValidString(s) {
		return "", "save the file as UTF-8"
	}
	for _, check := range checks {
		if s, advice = check(s); advice != "" {
			break
		}
	}
	return s, advice
}

// choice reads one of a few words. aliases, if set, translates other words for them.
func choice[T ~string](r *reader, name string, fallback T, aliases func(string) T, allowed ...T) (v T) {
	if r.noting {
		defer func() { r.note(name, oneOf(allowed), v) }()
	}
	e := r.single(name)
	if e == nil || word(e.value) == "" {
		return fallback
	}
	if chosen := T(word(e.value)); slices.Contains(allowed, chosen) {
		return chosen
	}
	if aliases != nil {
		if chosen := aliases(word(e.value)); chosen != "" {
			return chosen
		}
	}
	quoted := make([]string, len(allowed))
	for i, option := range allowed {
		quoted[i] = strconv.Quote(string(option))
	}
	last := len(quoted) - 1
	r.refuse(e, "use "+strings.Join(quoted[:last], ", ")+" or "+quoted[last])
	return fallback
}
