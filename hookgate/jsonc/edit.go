package jsonc

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

const space = " \t\r\n"

// Append returns d with a JSON value added at the end of parent, an array or
// object of d. For an object, key is the value's name. The value is laid out
// like the rest of the file.
func (d Doc) Append(parent gjson.Result, key, value string) (Doc, error) {
	unit, newline := "  ", "\n"
	if strings.Contains(d.Text, "\r\n") {
		newline = "\r\n"
	}
	for first := range d.Root.ForEach {
		if indent := d.indentAt(first.Index); indent != "" {
			unit = indent
		}
		break
	}
	outer := d.indentAt(parent.Index)
	item := strings.TrimRight(string(pretty.PrettyOptions([]byte(value), &pretty.Options{Indent: unit})), space)
	if parent.IsObject() {
		item = string(gjson.AppendJSONString(nil, key)) + ": " + item
	}
	item = strings.ReplaceAll("\n"+item, "\n", newline+outer+unit)

	closing := parent.Index + len(parent.Raw) - 1
	at := len(strings.TrimRight(d.bare[:closing], space))
	if at > parent.Index+1 {
		item = "," + item
	} else if at == closing {
		item += newline + outer
	}
	return Parse(d.Text[:at] + item + d.Text[at:])
}

// Remove returns d without an item of an array or object. The item runs from
// first to value: in an object first is its key, in an array the value itself.
func (d Doc) Remove(first, value gjson.Result) (Doc, error) {
	start, end := len(strings.TrimRight(d.Text[:first.Index], space)), value.Index+len(value.Raw)
	before := len(strings.TrimRight(d.bare[:first.Index], space)) - 1
	after := len(d.bare) - len(strings.TrimLeft(d.bare[end:], space))
	// A comment before the item needs the line break that ends it.
	if start > before+1 {
		start = first.Index
	}
	switch {
	case d.bare[before] == ',':
		return Parse(d.Text[:before] + d.Text[before+1:start] + d.Text[end:])
	case d.bare[after] == ',':
		return Parse(d.Text[:start] + d.Text[end:after] + d.Text[after+1:])
	}
	rest := strings.TrimPrefix(d.Text[end:], ",")
	if strings.TrimLeft(rest, space) == d.Text[after:] {
		rest = d.Text[after:]
	}
	return Parse(d.Text[:start] + rest)
}

// indentAt returns the indentation of the line that holds an offset.
func (d Doc) indentAt(offset int) string {
	line := d.Text[strings.LastIndexByte(d.Text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
