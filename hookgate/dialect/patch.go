package dialect

import (
	"errors"
	"strings"
)

// section is the part of a Codex patch that concerns one file.
type section struct {
	tool, path    string
	before, after []string
}

// patchUses reads a Codex patch as a Write for each file that it creates and an
// Edit for each that it changes, so that rules about those tools hold for it.
func (c Call) patchUses(patch string) ([]Use, error) {
	var sections []section
	for line := range strings.Lines(patch) {
		if s, ok := header(line); ok {
			// The hunks under "Move to" belong to the new name.
			sections = append(sections, s)
			continue
		}
		if len(sections) == 0 {
			continue
		}
		s := &sections[len(sections)-1]
		if line[0] == ' ' || line[0] == '-' {
			s.before = append(s.before, line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			s.after = append(s.after, line[1:])
		}
	}
	if len(sections) == 0 {
		return nil, errors.New("apply_patch names no file in tool_input.command")
	}
	uses := make([]Use, len(sections))
	for i, s := range sections {
		path := c.absolute(s.path)
		input := set("{}", "file_path", path)
		if s.tool == "Write" {
			input = set(input, "content", strings.Join(s.after, ""))
		} else {
			input = set(set(input, "old_string", strings.Join(s.before, "")), "new_string", strings.Join(s.after, ""))
		}
		uses[i] = Use{Tool: s.tool, Input: input, Writes: true, Path: path}
	}
	return uses, nil
}

// header reads a line that names a file. Codex ignores the space around one.
func header(line string) (section, bool) {
	rest, marked := strings.CutPrefix(strings.TrimSpace(line), "*** ")
	verb, path, _ := strings.Cut(rest, ":")
	s := section{tool: "Edit", path: strings.TrimSpace(path)}
	switch verb {
	case "Add File", "Move to":
		s.tool = "Write"
	case "Update File", "Delete File":
	default:
		return s, false
	}
	return s, marked
}
