package shell

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// This file guesses what a program prints when that cannot be worked out. Text
// from outside the line is Unknown, and may run like any saved script. Text that
// the line spells out must not get past the gate by going through such a program.

var errScrambled = errors.New("it runs a script that another program makes from its own text; spell the commands out")

// guess returns what a program might print from its input and its arguments.
func (a *analysis) guess(name string, args, input []string) []string {
	if !a.spend(len(input), size(input)+size(args)) {
		return nil
	}
	rest := Unknown + "\n"
	if slices.ContainsFunc(input, spelled) {
		rest = scrambled + "\n"
	}
	var lines []string
	switch language(name) {
	case "sed", "gsed":
		edits := substitutions(args)
		if len(edits) == 1 && edits[0].exact() {
			return a.substituted(edits[0], input)
		}
		for _, s := range edits {
			lines = append(lines, commandIn(s.line(Unknown))...)
		}
		fallthrough
	case "tr":
		// These may well leave a single word alone. With no newline it stays one word.
		if word := strings.TrimSpace(strings.Join(input, "")); !strings.ContainsAny(word, blanks) && Known(word) {
			lines = append(lines, word)
		}
	case "awk", "gawk", "mawk", "jq", "node", "perl", "php", "python", "ruby":
		for _, program := range args {
			lines = append(lines, commandsInProgram(program)...)
		}
	}
	return append(lines, rest)
}

// spelled reports whether text has words that come from the line.
func spelled(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) || strings.Contains(text, scrambled)
}

// commandIn returns text as a line if it starts like a command with arguments,
// cut where it might open what it does not close.
func commandIn(text string) []string {
	if i := strings.IndexAny(text, "'\"`\\({%"); i >= 0 {
		text = text[:i] + Unknown
	}
	if text = strings.TrimLeft(text, blanks); strings.IndexFunc(text, unicode.IsLetter) != 0 || !strings.Contains(text, " ") {
		return nil
	}
	return []string{text + "\n"}
}

// commandsInProgram returns the commands that a program in another language might
// print: each of its strings, and all of them in a row.
func commandsInProgram(program string) (lines []string) {
	var all []string
	for {
		open := strings.IndexAny(program, `"'`)
		if open < 0 {
			break
		}
		var text string
		text, program, _ = strings.Cut(program[open+1:], program[open:open+1])
		// Unless the expression ends there, more is joined to it, as in "rm " $1.
		if next := strings.TrimLeft(program, " "); next != "" && !strings.ContainsAny(next[:1], ",);}\n") {
			text += Unknown
		}
		for line := range strings.SplitSeq(text, `\n`) {
			lines = append(lines, commandIn(line)...)
		}
		all = append(all, text)
	}
	if len(lines) > 0 && len(all) > 1 {
		lines = append(lines, commandIn(strings.Join(all, " "))...)
	}
	return lines
}

// A substitution is sed's s/pattern/replacement/.
type substitution struct{ pattern, replacement string }

func substitutions(args []string) (found []substitution) {
	for _, script := range args {
		for len(script) >= 4 && script[0] == 's' && !unicode.IsLetter(rune(script[1])) {
			parts := strings.SplitN(script[2:], script[1:2], 3)
			if len(parts) < 3 {
				break
			}
			found = append(found, substitution{parts[0], parts[1]})
			_, script, _ = strings.Cut(parts[2], ";")
			script = strings.TrimLeft(script, blanks)
		}
	}
	return found
}

// whole reports whether s replaces all of a line.
func (s substitution) whole() bool {
	return slices.Contains([]string{".*", `\(.*\)`, "(.*)"}, strings.Trim(s.pattern, "^$"))
}

// exact reports whether line gives just what sed would.
func (s substitution) exact() bool {
	return (s.whole() || s.pattern == "^" || s.pattern == "$") && !strings.ContainsAny(strings.ReplaceAll(s.replacement, `\1`, ""), `\'"`)
}

// line returns what s makes of one line.
func (s substitution) line(text string) string {
	replacement := strings.ReplaceAll(s.replacement, `\1`, "&")
	switch {
	case s.whole():
		return strings.ReplaceAll(replacement, "&", text)
	case s.pattern == "$":
		return text + replacement
	}
	return strings.ReplaceAll(replacement, "&", Unknown) + text
}

func (a *analysis) substituted(s substitution, input []string) []string {
	var b strings.Builder
	for _, line := range a.items(&stream{pieces: input}, "\n") {
		if a.spend(1, (1+len(line))*(1+len(s.replacement))) {
			b.WriteString(s.line(line) + "\n")
		}
	}
	return []string{b.String()}
}
