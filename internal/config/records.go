package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxRecords bounds a list of objects, and the names in a block that has the
// user's own.
const maxRecords = 1000

// records reads a list of objects, with what "+name" appends to it. read gets a
// reader that holds one object's keys, each under the prefix at. A string stands
// for an object with the one key short, if there is such a key.
func records[T any](r *reader, name, short string, read func(r *reader, at string) T) []T {
	var list []T
	shown := []map[string]json.RawMessage{}
	if r.noting {
		defer func() {
			shape := shapeOf(func(r *reader) { read(r, "") })
			if short != "" {
				shape = either(typed("string"), shape)
			}
			r.note(name, listOf(shape, true), shown)
		}()
	}
	for _, e := range append([]*entry{r.lookUp(name)}, r.appended[name]...) {
		if e == nil {
			continue
		}
		items := []gjson.Result{e.value}
		if e.value.IsArray() {
			items = e.value.Array()
		}
		for _, item := range items {
			whole := &entry{name: fmt.Sprintf("%s[%d]", name, len(list)), value: item, from: e.from, offset: item.Index}
			switch {
			case unset(item) || word(item) == "":
			case len(list) == maxRecords:
				r.fail(e, "%s has more than %d items; remove some", name, maxRecords)
				return list
			case item.IsObject() || item.Type == gjson.String && short != "":
				r.within(whole, short, func(r *reader) {
					list = append(list, read(r, whole.name+"."))
					shown = append(shown, fields(r.noted, whole.name+"."))
				})
			case short != "":
				r.refuse(whole, fmt.Sprintf("use a string, or an object with %q in it", short))
			default:
				r.refuse(whole, "use an object")
			}
		}
	}
	return list
}

// within calls read with a reader of one item's keys, and takes over its messages.
func (r *reader) within(item *entry, short string, read func(*reader)) {
	sub := &reader{root: r.root, item: item, values: map[string]*entry{}, asked: names{}, noting: r.noting, warnings: r.warnings}
	for key, value := range item.value.ForEach {
		e := entry{name: item.name + "." + word(key), value: value, from: item.from, offset: key.Index}
		if !item.value.IsObject() {
			e.name, e.offset = item.name+"."+short, item.offset
		}
		sub.written = append(sub.written, e)
		if !unset(value) {
			sub.values[e.name] = &e
		}
	}
	read(sub)
	for i := range sub.written {
		// A key that starts with "_" is a comment.
		if e := &sub.written[i]; !slices.Contains(sub.asked, e.name) && !strings.HasPrefix(e.name, item.name+"._") {
			sub.warn(e, "%q is not a key; use %s", e.name, strings.ReplaceAll(strings.Join(sub.asked, ", "), item.name+".", ""))
		}
	}
	r.warnings = sub.warnings
	r.problems = append(r.problems, sub.problems[:min(len(sub.problems), maxMessages-len(r.problems))]...)
}

// need refuses the item that r reads, unless ok. One problem an item is enough,
// since a refused value would also count as missing.
func (r *reader) need(ok bool, what string) {
	if !ok && r.item != nil && len(r.problems) == 0 {
		r.fail(r.item, "%s needs %s", r.item.name, what)
	}
}

// isNew adds a name to a set, and reports whether no letter case of it was there.
func isNew(set *map[string]bool, name string) bool {
	if *set == nil {
		*set = map[string]bool{}
	}
	before := len(*set)
	(*set)[strings.ToLower(name)] = true
	return len(*set) > before
}
