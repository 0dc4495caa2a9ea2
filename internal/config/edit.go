package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Set returns the content of the shared file with one key set to a JSON value,
// and every other byte as it was. A new key follows the file's layout.
func Set(content, name, value string) (string, error) {
	// Spaces in the place of a byte order mark keep every offset right.
	const mark = "\ufeff"
	s := &source{File, content}
	if rest, ok := strings.CutPrefix(content, mark); ok {
		s.content = strings.Repeat(" ", len(mark)) + rest
	}
	entries, err := s.entries(keyNames())
	if err != nil {
		return "", err
	}
	replace := func(old gjson.Result, with string) string {
		return content[:old.Index] + with + content[old.Index+len(old.Raw):]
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
	switch {
	case current != nil:
		return replace(current.value, value), nil
	case block == nil:
		return replace(s.top(), insert(s.top().Raw, name, value)), nil
	case block.value.IsObject():
		return replace(block.value, insert(block.value.Raw, name[len(block.name)+1:], value)), nil
	}
	return replace(block.value, insert("{}", name[len(block.name)+1:], value)), nil
}

// insert adds a dotted name, as nested blocks, at the start of a JSON object.
func insert(object, name, value string) string {
	member := value
	for i, part := range slices.Backward(strings.Split(name, ".")) {
		if member = strconv.Quote(part) + ": " + member; i > 0 {
			member = "{" + member + "}"
		}
	}
	members := strings.TrimLeft(object[1:], " \t\r\n")
	if members == "}" {
		return "{" + member + object[1:]
	}
	indent := object[1 : len(object)-len(members)]
	return "{" + indent + member + "," + object[1:]
}
