package playbook

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// parse lays a file's front matter and instructions over p.
func parse(file, content string, p Playbook) (Playbook, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), "\n")
	if bad := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); bad >= 0 {
		return Playbook{}, fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", file, bad+1)
	}
	isRule := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first >= 0 && isRule(lines[first]) {
		length := slices.IndexFunc(lines[first+1:], isRule)
		if length < 0 {
			return Playbook{}, fmt.Errorf("%s:%d: the front matter never ends; close it with a line of ---", file, first+1)
		}
		// Lines are blanked, not removed, so that both parsers count as an editor does.
		end := first + 1 + length
		clear(lines[:first+1])
		if err := p.readFrontMatter(file, lines[:end]); err != nil {
			return Playbook{}, err
		}
		clear(lines[:end+1])
	}
	if p.Proof == verdict.ProveFailure && len(p.Paths) == 0 {
		p.Paths = []string{scope.Tests}
	}
	body := strings.Join(lines, "\n")
	if strings.TrimSpace(body) == "" {
		return p, nil
	}
	var err error
	p.instructions, err = compile(file, body)
	return p, err
}

// compile also runs the template, with every field empty and with every field
// set, since a misspelled field shows only in a branch that is taken.
func compile(file, body string) (*template.Template, error) {
	t, err := template.New(file).Parse(body)
	if err != nil {
		return nil, templateError(err)
	}
	some := []string{"x"}
	full := fields{
		Repo: "x", Issue: 1, Title: "x", Task: "x", Paths: some, Attempt: 2, Trusted: true, Seeded: true, Continued: true,
		Commands: config.Commands{Setup: some, Lint: some, Test: some},
	}
	for _, sample := range []fields{full, {Attempt: 1}} {
		if err := t.Execute(io.Discard, sample); err != nil {
			return nil, templateError(err)
		}
	}
	return t, nil
}

func templateError(err error) error {
	message := strings.TrimPrefix(err.Error(), "template: ")
	place, _, _ := strings.Cut(message, ": ")
	if _, field, ok := strings.Cut(message, "can't evaluate field "); ok {
		field, _, _ = strings.Cut(field, " ")
		return fmt.Errorf("%s: there is no field .%s; use %s", place, field, fieldNames)
	}
	return errors.New(message + `; the text is a Go template, in which a plain {{ is written {{"{{"}}`)
}
