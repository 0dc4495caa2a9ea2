package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// source is the text of one config file.
type source struct{ name, content string }

// entry is one key of a file, under its full dotted name in lower case.
type entry struct {
	name  string
	value gjson.Result
	from  *source
	// offset is where the key starts, and depth is how many blocks enclose it.
	offset, depth int
	// appends is set for a key written as "+name".
	appends bool
}

func (e *entry) place() string { return e.from.place(e.offset) }

// place names an offset as editors and compilers do.
func (s *source) place(offset int) string {
	before := s.content[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("%s:%d:%d", s.name, strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// entries lists the file's keys in order. A known block is followed by the keys
// inside it; an unknown one is not entered.
func (s *source) entries(known names) ([]entry, error) {
	// gjson is the quicker, but only encoding/json limits nesting.
	if len(s.content) > 32<<10 && !json.Valid([]byte(s.content)) || !gjson.Valid(s.content) {
		return nil, s.syntaxError()
	}
	top := s.top()
	if !top.IsObject() {
		return nil, fmt.Errorf("%s: the file holds %s; use one object, as in {\"tracking_mode\": \"strict\"}", s.place(top.Index), describe(top))
	}
	list := make([]entry, 0, 48)
	var walk func(object gjson.Result, prefix string, depth int)
	walk = func(object gjson.Result, prefix string, depth int) {
		for key, value := range object.ForEach {
			name, appends := strings.CutPrefix(strings.ToLower(strings.TrimSpace(key.Str)), "+")
			name = prefix + name
			list = append(list, entry{name, value, s, key.Index, depth, appends})
			if value.IsObject() && (known.block(name) || inside(name, prices) && !inside(strings.TrimSuffix(prefix, "."), prices)) {
				walk(value, name+".", depth+1)
			}
		}
	}
	walk(top, "", 0)
	return list, nil
}

func (s *source) top() gjson.Result {
	top := gjson.Parse(s.content)
	top.Raw = strings.TrimSpace(top.Raw)
	return top
}

func (s *source) syntaxError() error {
	if strings.TrimSpace(s.content) == "" {
		return fmt.Errorf("%s: the file is empty; write {} in it, or delete it", s.place(0))
	}
	// The NUL turns an early end into an error at a known offset.
	err := json.Unmarshal([]byte(s.content+"\x00"), new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return fmt.Errorf("%s: invalid JSON: %w", s.name, err)
	}
	at := int(syntax.Offset) - 1
	before := strings.TrimRight(s.content[:at], " \t\r\n")
	cause := syntax.Error()
	switch r, _ := utf8.DecodeRuneInString(s.content[at:]); {
	case at == len(s.content):
		at, cause = len(before), "the file ends too soon; close the open quote, bracket or brace"
	case strings.Contains(cause, "in string escape"):
		cause = `unknown escape in a string; write a backslash as \\`
	case strings.Contains(cause, "in string literal"):
		cause = `a string holds a line break or a control character; close its quote, or use an escape such as \n`
	case (r == '}' || r == ']') && strings.HasSuffix(before, ","):
		cause = fmt.Sprintf("%q follows a comma; remove the comma at %s", r, strings.TrimPrefix(s.place(len(before)-1), s.name+":"))
	case r == '`':
		cause = "a Markdown fence is not JSON; remove the lines of backticks"
	case strings.Contains(cause, "beginning of value") && r < utf8.RuneSelf && unicode.IsLetter(r):
		cause = "this is no number, true, false or null; put text in double quotes"
	case r == '/' || r == '#':
		cause = `JSON has no comments; remove it, or put it in a key such as "_comment"`
	case strings.ContainsRune("'‘’“”", r):
		cause = fmt.Sprintf("%c is no JSON quote; use a straight double quote", r)
	case r == '"' && strings.Contains(cause, "after object key:value"), r == '"' && strings.Contains(cause, "after array"):
		cause = "a comma is missing before this"
	case r >= utf8.RuneSelf:
		cause = fmt.Sprintf("unexpected character %U; remove it", r)
	}
	return fmt.Errorf("%s: invalid JSON: %s", s.place(at), cause)
}
