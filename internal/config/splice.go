package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// set gives one key a JSON value, and leaves every other byte as it was. A new
// key follows the file's layout.
func (s *source) set(name, value string) error {
	entries, err := s.entries(keyNames())
	if err != nil {
		return err
	}
	var current, block *entry
	for i := range entries {
		switch e := &entries[i]; {
		case e.appends:
		case e.name == name && (current == nil || !current.outranks(e)):
			current = e
		case inside(name, e.name) && (block == nil || len(e.name) >= len(block.name)):
			block = e
		}
	}
	path := segments(name)
	switch {
	case current != nil:
		s.replace(current.value, value)
	case block == nil && s.name == LocalFile:
		// A new block would hide all of the shared one.
		s.insert(s.top(), []string{name}, value)
	case block == nil:
		s.insert(s.top(), path, value)
	default:
		for strings.Join(path, ".") != name[len(block.name)+1:] {
			path = path[1:]
		}
		s.insert(block.value, path, value)
	}
	return nil
}

func (s *source) replace(old gjson.Result, with string) {
	s.content = s.content[:old.Index] + with + s.content[old.Index+len(old.Raw):]
}

// insert adds a key, in nested blocks, at the start of one of the file's objects.
func (s *source) insert(into gjson.Result, path []string, value string) {
	object := "{}"
	if into.IsObject() {
		object = into.Raw
	}
	// lead comes before each member: a line break and an indent, or else little.
	lead, step := leadOf(object), cmp.Or(strings.Trim(leadOf(s.top().Raw), "\r\n"), "  ")
	rest, broken := ","+object[1:], strings.Contains(lead, "\n")
	switch {
	case object[1+len(lead)] != '}' && lead == "":
		rest = ", " + object[1:]
	case object[1+len(lead)] != '}':
	case broken:
		rest, lead = object[1:], lead+step
	default:
		rest = object[1:]
	}
	member := value
	for depth, name := range slices.Backward(path) {
		member = string(encode(name)) + ": " + member
		if outer := lead + strings.Repeat(step, max(depth-1, 0)); depth > 0 && broken {
			member = "{" + outer + step + member + outer + "}"
		} else if depth > 0 {
			member = "{" + member + "}"
		}
	}
	s.replace(into, "{"+lead+member+rest)
}

func leadOf(object string) string {
	return object[1 : len(object)-len(strings.TrimLeft(object[1:], space))]
}

const space = " \t\r\n"

// remove deletes every mention of a key or a block, each with one comma.
func (s *source) remove(name string) error {
	entries, err := s.entries(keyNames())
	if err != nil {
		return err
	}
	// From the end, and outermost first, so that the offsets still to come hold.
	var doomed []entry
	for _, e := range entries {
		enclosed := len(doomed) > 0 && e.offset < doomed[len(doomed)-1].end()
		if (e.name == name || inside(e.name, name)) && !enclosed {
			doomed = append(doomed, e)
		}
	}
	for _, e := range slices.Backward(doomed) {
		before, after := s.content[:e.offset], s.content[e.end():]
		if rest, ok := strings.CutPrefix(strings.TrimLeft(after, space), ","); ok {
			after = strings.TrimLeft(rest, space)
		} else {
			before = strings.TrimSuffix(strings.TrimRight(before, space), ",")
		}
		s.content = before + after
	}
	return nil
}

func (e *entry) end() int { return e.value.Index + len(e.value.Raw) }
