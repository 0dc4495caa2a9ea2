package config

import (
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
		s.replace(s.top(), insert(s.top().Raw, []string{name}, value))
	case block == nil:
		s.replace(s.top(), insert(s.top().Raw, path, value))
	default:
		for strings.Join(path, ".") != name[len(block.name)+1:] {
			path = path[1:]
		}
		object := "{}"
		if block.value.IsObject() {
			object = block.value.Raw
		}
		s.replace(block.value, insert(object, path, value))
	}
	return nil
}

func (s *source) replace(old gjson.Result, with string) {
	s.content = s.content[:old.Index] + with + s.content[old.Index+len(old.Raw):]
}

// insert adds a key, in nested blocks, at the start of a JSON object.
func insert(object string, path []string, value string) string {
	member := value
	for i, part := range slices.Backward(path) {
		if member = string(encode(part)) + ": " + member; i > 0 {
			member = "{" + member + "}"
		}
	}
	members := strings.TrimLeft(object[1:], space)
	indent := object[1 : len(object)-len(members)]
	switch {
	case members != "}":
		return "{" + indent + member + "," + object[1:]
	case strings.HasSuffix(indent, "\n"):
		return "{" + indent + "  " + member + object[1:]
	}
	return "{" + member + object[1:]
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
