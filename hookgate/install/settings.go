package install

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/jsonc"
)

// item is a member of an object or array. In an array, first is the value.
type item struct{ first, value gjson.Result }

// installed reports whether doc runs the gate as argv once for each of a's
// events, and for nothing else.
func installed(doc jsonc.Doc, a dialect.Agent, argv []string) bool {
	for _, event := range a.Events() {
		want := entry(a, event, argv)
		present := func(group gjson.Result) bool { return string(pretty.Ugly([]byte(group.Raw))) == want }
		if !slices.ContainsFunc(doc.Root.Get("hooks."+event).Array(), present) {
			return false
		}
	}
	return len(gateItems(doc)) == len(a.Events())
}

// add routes each of a's events to the gate.
func add(doc jsonc.Doc, a dialect.Agent, argv []string) (jsonc.Doc, error) {
	for _, event := range a.Events() {
		definition := entry(a, event, argv)
		hooks := doc.Root.Get("hooks")
		var err error
		switch groups := hooks.Get(event); {
		case groups.IsArray():
			doc, err = doc.Append(groups, "", definition)
		case groups.Exists():
			err = fmt.Errorf("line %d: %s must be a list", doc.Line(groups), event)
		case hooks.IsObject():
			doc, err = doc.Append(hooks, event, "["+definition+"]")
		case hooks.Exists():
			err = fmt.Errorf("line %d: hooks must be an object", doc.Line(hooks))
		default:
			doc, err = doc.Append(doc.Root, "hooks", `{"`+event+`":[`+definition+"]}")
		}
		if err != nil {
			return doc, err
		}
	}
	return doc, nil
}

// strip takes every hook that runs the gate out of doc.
func strip(doc jsonc.Doc) (jsonc.Doc, error) {
	for {
		items := gateItems(doc)
		if len(items) == 0 {
			return doc, nil
		}
		var err error
		if doc, err = doc.Remove(items[0].first, items[0].value); err != nil {
			return doc, err
		}
	}
}

// gateItems returns, for each hook that runs the gate, the largest item that
// holds nothing else: the hook, its definition, its event or all of "hooks".
func gateItems(doc jsonc.Doc) []item {
	var found []item
	for _, top := range members(doc.Root) {
		if top.first.Str != "hooks" {
			continue
		}
		events := members(top.value)
		for _, event := range events {
			groups := members(event.value)
			for _, group := range groups {
				hooks := members(group.value.Get("hooks"))
				for _, hook := range hooks {
					switch {
					case !IsGate(hook.value.Get("command").Str):
					case len(hooks) > 1:
						found = append(found, hook)
					case len(groups) > 1:
						found = append(found, group)
					case len(events) > 1:
						found = append(found, event)
					default:
						found = append(found, top)
					}
				}
			}
		}
	}
	return found
}

func members(parent gjson.Result) []item {
	var items []item
	for key, value := range parent.ForEach {
		if parent.IsArray() {
			items = append(items, item{value, value})
		} else if parent.IsObject() {
			items = append(items, item{key, value})
		}
	}
	return items
}
