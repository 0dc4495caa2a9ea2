package shell

import (
	"slices"
	"strings"
)

// beforeQuotes cuts a guessed line where it might open what it does not close.
func beforeQuotes(line string) string {
	if i := strings.IndexAny(line, "'\"`\\({"); i >= 0 {
		return line[:i] + Unknown
	}
	return line
}

// sedLine returns the line that sed makes when it turns its input into commands,
// as s/^/git branch -D / does.
func sedLine(args []string) string {
	for _, script := range args {
		if len(script) < 4 || script[0] != 's' {
			continue
		}
		parts := strings.SplitN(script[2:], script[1:2], 3)
		if len(parts) < 3 {
			continue
		}
		line := strings.NewReplacer("&", Unknown, `\1`, Unknown, `\2`, Unknown).Replace(parts[1])
		if slices.Contains([]string{".*", `\(.*\)`, "(.*)"}, strings.Trim(parts[0], "^$")) {
			return line
		}
		if strings.HasPrefix(parts[0], "^") {
			return line + Unknown
		}
	}
	return Unknown
}

// awkLine returns the start of the line that awk makes from print "text" $1.
func awkLine(args []string) string {
	for _, program := range args {
		_, printed, _ := strings.Cut(program, "print")
		if text, ok := strings.CutPrefix(strings.TrimLeft(printed, "f( "), `"`); ok {
			text, rest, _ := strings.Cut(text, `"`)
			text, _, _ = strings.Cut(text, "%")
			if strings.HasPrefix(rest, ",") && !strings.HasPrefix(printed, "f") {
				text += " "
			}
			return text + Unknown
		}
	}
	return Unknown
}
