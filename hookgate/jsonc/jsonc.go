// Package jsonc reads agents' settings files, which are JSON objects that may
// hold comments, and edits them without disturbing a byte of the rest. It does
// not know what the settings mean.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"sentinel/internal/text"
)

const (
	bom      = "\ufeff"
	maxBytes = 1 << 20
)

// Doc is a parsed file.
type Doc struct {
	// Text is the file as it is saved.
	Text string
	// Root is the top object. Each value's Index is its offset in Text.
	Root gjson.Result
	// bare is Text with spaces in place of all that is not JSON.
	bare string
}

// SyntaxError says where a file stops being a JSON object.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Read parses the file at path, for reading only: its text is converted to UTF-8.
func Read(path string) (Doc, error) {
	content, err := text.ReadFile(path, maxBytes)
	if err != nil {
		return Doc{}, err
	}
	return Parse(content)
}

// Parse parses a file's text. A file with no JSON in it is an empty object.
func Parse(text string) (Doc, error) {
	// Spec keeps every offset, but drops the last byte of a comment that never ends.
	bare := pretty.Spec([]byte(text + "\n"))
	if len(bare) <= len(text) {
		return Doc{}, &SyntaxError{Doc{Text: text}.lineAt(strings.LastIndex(text, "/*")), "a comment is not closed; end it with */"}
	}
	bare = bare[:len(text)]
	if strings.HasPrefix(text, bom) {
		copy(bare, "   ")
	}
	if len(bytes.Trim(bare, space)) == 0 {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text, bare = text+"{}\n", append(bytes.Repeat([]byte(" "), len(text)), "{}\n"...)
	}
	d := Doc{Text: text, bare: string(bare)}
	if !json.Valid(bare) {
		err := json.Unmarshal(bare, new(json.RawMessage))
		offset := len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = int(syntax.Offset) - 1
		}
		cause := err.Error() + "; correct the JSON"
		if strings.HasPrefix(d.bare[max(0, min(offset, len(d.bare))):], "```") {
			cause = "a Markdown fence is not JSON; remove the lines of backticks"
		}
		return Doc{}, &SyntaxError{d.lineAt(offset), cause}
	}
	d.Root = gjson.Parse(strings.TrimRight(d.bare, space))
	if !d.Root.IsObject() {
		return Doc{}, &SyntaxError{d.Line(d.Root), "the file must hold one JSON object"}
	}
	return d, nil
}

// Line returns the line on which a key or value of d starts.
func (d Doc) Line(v gjson.Result) int { return d.lineAt(v.Index) }

func (d Doc) lineAt(offset int) int {
	return 1 + strings.Count(d.Text[:max(0, min(offset, len(d.Text)))], "\n")
}
