package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Change sets a key to a value as typed on a command line, or removes it.
type Change struct {
	Key, Value string
	Remove     bool
}

func (c Change) name() string { return strings.ToLower(strings.TrimSpace(c.Key)) }

// Edit returns the content of File or LocalFile after the changes, with all
// else as it was. It refuses changes that would not load, but lets problems
// that were there before stay, so that they can be mended one by one.
func Edit(root, file string, changes ...Change) (string, error) {
	before, err := open(root, nil)
	if err != nil {
		return "", err
	}
	before.config()
	saved, err := os.ReadFile(filepath.Join(root, file))
	if errors.Is(err, fs.ErrNotExist) {
		saved, err = []byte("{\n}\n"), nil
	}
	if err != nil {
		return "", err
	}
	if !utf8.Valid(saved) {
		return "", fmt.Errorf("%s is not UTF-8, so it was left as it is; change it in an editor", file)
	}
	content, marked := strings.CutPrefix(string(saved), "\ufeff")
	draft := &source{file, content}
	for _, change := range changes {
		if err := draft.change(change); err != nil {
			return "", err
		}
	}
	if len(draft.content) > maxFileBytes {
		return "", fmt.Errorf("%s would be larger than %d KiB, so it was left as it is", file, maxFileBytes/kb)
	}
	if err := refusals(before, draft, changes); err != nil {
		return "", err
	}
	if marked {
		return "\ufeff" + draft.content, nil
	}
	return draft.content, nil
}

// refusals returns the problems that the draft adds, without their places in a
// file that was never written.
func refusals(before *reader, draft *source, changes []Change) error {
	after, err := open(before.root, draft)
	if err != nil {
		return err
	}
	if draft.name == File {
		after.unhide(changes)
	}
	after.config()
	var old []string
	for _, problem := range before.problems {
		old = append(old, unplaced(problem))
	}
	var added []error
	for _, problem := range after.problems {
		if message := unplaced(problem); !slices.Contains(old, message) {
			old, added = append(old, message), append(added, errors.New(message))
		}
	}
	return errors.Join(added...)
}

// unhide puts the shared file's values for the changed keys in force, since
// they are for everyone who lacks this local file.
func (r *reader) unhide(changes []Change) {
	for i := range r.written {
		e := &r.written[i]
		changed := slices.ContainsFunc(changes, func(c Change) bool { return c.name() == e.name })
		now := r.values[e.name]
		if changed && e.from.name == File && !e.appends && !unset(e.value) && (now == nil || now.from.name != File) {
			r.values[e.name] = e
		}
	}
}

func unplaced(problem error) string {
	_, message, _ := strings.Cut(problem.Error(), ": ")
	return message
}

func (s *source) change(c Change) error {
	name := c.name()
	if c.Remove {
		before := s.content
		if err := s.remove(name); err != nil || s.content != before {
			return err
		}
		return fmt.Errorf("%s does not set %q; `sentinel config show` says where each value comes from", s.name, name)
	}
	shape, err := shapeOfKey(name)
	if err != nil {
		return err
	}
	value, err := shape.parse(c.Value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if isSecret(name) && s.name == File && holdsText(gjson.Parse(value)) {
		return fmt.Errorf("%s is a secret, and %s is meant to be committed; add --local", name, File)
	}
	return s.set(name, value)
}

// parse turns what was typed into JSON of this shape. What does not fit becomes
// a string, for the table to refuse in its own words.
func (s *shape) parse(typed string) (string, error) {
	if !utf8.ValidString(typed) {
		return "", errors.New("the value is not UTF-8")
	}
	trimmed := strings.TrimSpace(typed)
	quoted := string(encode(typed))
	var value gjson.Result
	if gjson.Valid(trimmed) {
		value = gjson.Parse(trimmed)
	}
	// A shell's test command starts with a bracket too.
	meantAsJSON := strings.IndexAny(trimmed, "[{") == 0 && !strings.HasPrefix(strings.TrimLeft(trimmed, "[{"), " ")
	on, isBool := asBool(gjson.Parse(quoted))
	switch {
	case trimmed == "null", s.Type == "array" && value.IsArray(),
		value.Type == gjson.Number && (s.allows("integer") || s.allows("number")):
		return trimmed, nil
	case isBool && s.allows("boolean"):
		return string(encode(on)), nil
	case s.Type != "array":
		return quoted, nil
	case value.IsObject():
		return "[" + trimmed + "]", nil
	case meantAsJSON:
		return "", errors.New(`the value is not valid JSON; quote all of it for the shell, as in '["a", "b"]'`)
	case trimmed == "":
		return "[]", nil
	case s.takesOne:
		return "[" + quoted + "]", nil
	}
	return quoted, nil
}
