package config

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// list reads a list of strings, with what "+name" appends to it. Blank items
// are dropped; the rest keep their spaces, which a command prefix may mean.
func (r *reader) list(name string, fallback []string, checks ...check) (v []string) {
	if r.noting {
		defer func() { r.note(name, listOf(typed("string"), true), append([]string{}, v...)) }()
	}
	items := slices.Clip(fallback)
	if e := r.lookUp(name); e != nil {
		items = r.items(nil, e, checks)
	}
	for _, e := range r.appended[name] {
		items = r.items(items, e, checks)
	}
	return items
}

// first returns the first entry that gives a list its items, or nil.
func (r *reader) first(name string) *entry {
	if e := r.values[name]; e != nil || len(r.appended[name]) == 0 {
		return e
	}
	return r.appended[name][0]
}

func (r *reader) items(list []string, e *entry, checks []check) []string {
	value := listed(e.value)
	if !value.IsArray() && value.Type != gjson.String {
		r.refuse(e, `use a list of strings, as in ["a", "b"]`)
		return list
	}
	// ForEach yields a lone string once, which makes it a list of one.
	for _, item := range value.ForEach {
		if unset(item) || word(item) == "" {
			continue
		}
		s, advice := apply(checks, item.Str)
		if item.Type != gjson.String {
			advice = "use only strings in this list"
		}
		if advice != "" {
			r.fail(e, "%s holds %s; %s", e.name, describeAs(e.name, item), advice)
			continue
		}
		list = append(list, s)
	}
	return list
}

// listed unwraps a list that is stored as a string of JSON.
func listed(value gjson.Result) gjson.Result {
	if s := strings.TrimSpace(value.Str); strings.HasPrefix(s, "[") && gjson.Valid(s) {
		return gjson.Parse(s)
	}
	return value
}

// argv reads a program and its arguments, in which an empty string counts.
func (r *reader) argv(name string) (v []string) {
	if r.noting {
		defer func() { r.note(name, listOf(typed("string"), false), append([]string{}, v...)) }()
	}
	e := r.single(name)
	if e == nil {
		return nil
	}
	var argv []string
	valid := e.value.IsArray()
	for _, item := range e.value.ForEach {
		valid = valid && (item.Type == gjson.String || item.Type == gjson.Number) && !strings.ContainsRune(item.Str, 0)
		argv = append(argv, item.String())
	}
	if !valid || len(argv) > 0 && strings.TrimSpace(argv[0]) == "" {
		r.refuse(e, `use a list of the program and its arguments, as in ["sh", "-c", "./agent.sh"]`)
	}
	return argv
}

// distinct drops the later of items that differ only in letter case.
func distinct(items []string) []string {
	if len(items) < 2 {
		return items
	}
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(items, func(item string) bool {
		folded := strings.ToLower(item)
		repeated := seen[folded]
		seen[folded] = true
		return repeated
	})
}
