package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// placeholder is what crosslink's config wizard writes for a field left blank.
const placeholder = "(text)"

// merge lays the local file over the shared one. The merge is shallow: a key or
// a block of the local file hides all that the shared file has under its name.
func (r *reader) merge(base, local []entry) {
	r.learn(base)
	r.learn(local)
	r.values, r.appended = r.resolve(base)
	values, appended := r.resolve(local)
	for i := range local {
		if e := &local[i]; e.depth == 0 && !e.appends && !isPlaceholder(e.value) && r.known.covers(e.name) {
			r.hide(e, values, appended)
		}
	}
	for name, e := range values {
		r.values[name] = e
	}
	for name, list := range appended {
		r.appended[name] = append(r.appended[name], list...)
	}
	r.written = append(base, local...)
}

// hide drops the shared values that a key of the local file replaces. A list
// that the local file appends to stays, since that is what it appends to.
func (r *reader) hide(by *entry, values map[string]*entry, appended map[string][]*entry) {
	var lost []string
	var kept string
	for _, name := range r.known {
		if name != by.name && !inside(name, by.name) || appended[name] != nil && values[name] == nil {
			continue
		}
		if name != by.name && values[name] == nil && r.values[name] != nil {
			lost = append(lost, name)
		}
		if values[name] != nil && (kept == "" || isSecret(name)) {
			kept = name
		}
		delete(r.values, name)
		delete(r.appended, name)
	}
	if len(lost) > 0 && by.value.IsObject() {
		r.warn(by, "this %s block replaces the whole shared one, so defaults apply to %s; to change one key only, write its dotted name in place of the block, as in %q",
			by.name, strings.Join(lost, ", "), cmp.Or(kept, lost[0]))
	}
}

// resolve picks the value of each key within one file.
func (r *reader) resolve(entries []entry) (values map[string]*entry, appended map[string][]*entry) {
	values, appended = make(map[string]*entry, len(entries)), map[string][]*entry{}
	for i := range entries {
		e := &entries[i]
		switch earlier := values[e.name]; {
		case unset(e.value):
		case !slices.Contains(r.known, e.name):
			if !e.value.IsObject() && r.known.block(e.name) {
				r.refuse(e, "use an object")
			}
		case e.appends:
			appended[e.name] = append(appended[e.name], e)
		case earlier == nil:
			values[e.name] = e
		default:
			values[e.name] = r.choose(earlier, e)
		}
	}
	return values, appended
}

// choose settles a key that one file sets twice.
func (r *reader) choose(earlier, later *entry) *entry {
	winner, loser := later, earlier
	if earlier.outranks(later) {
		winner, loser = earlier, later
	}
	switch {
	case sameValue(winner.value, loser.value):
	case winner.depth == loser.depth:
		r.warn(loser, "%s is set again further down, and the later value wins; remove one", loser.name)
	default:
		r.warn(loser, "the flat key %q contradicts the nested one, which wins; remove the flat key", loser.name)
	}
	return winner
}

// sameValue disregards quotes around a number, letter case and layout. Its
// test of the lengths keeps one long value from being scanned for many short ones.
func sameValue(a, b gjson.Result) bool {
	squeezed := func(value gjson.Result) string { return strings.Join(strings.Fields(value.String()), "") }
	return len(a.Raw) < 8*len(b.Raw) && len(b.Raw) < 8*len(a.Raw) && strings.EqualFold(squeezed(a), squeezed(b))
}

// outranks reports whether e wins over a later entry for the same key.
func (e *entry) outranks(later *entry) bool { return e.depth > later.depth }

func unset(value gjson.Result) bool {
	return value.Type == gjson.Null || isPlaceholder(value)
}

func isPlaceholder(value gjson.Result) bool { return value.Str == placeholder }
