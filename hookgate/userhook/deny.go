package userhook

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"sentinel/hookgate/dialect"
)

// Denies returns the first denial that c falls under. For a shell tool,
// commands are the ones found in its line, spelled plainly, so that quotes and
// spaces do not get one past a pattern.
func (s Set) Denies(c dialect.Call, project string, commands []string) (Denial, bool) {
	for _, u := range uses(c) {
		var texts []string
		for _, d := range s.Denials {
			if !d.Selector.Selects(c, u) {
				continue
			}
			if texts == nil {
				texts = textsOf(c, u, project, commands)
			}
			if d.matches(texts) {
				return d, true
			}
		}
	}
	return Denial{}, false
}

func (d Denial) matches(texts []string) bool {
	pattern := d.Pattern
	// An accented letter has two encodings, and macOS uses the rarer.
	if !isASCII(pattern) {
		pattern, texts = norm.NFC.String(pattern), slices.Clone(texts)
		for i, text := range texts {
			texts[i] = norm.NFC.String(text)
		}
	}
	switch {
	case pattern == ".*":
		return true
	case d.Regex:
		// Compiling every expression would be the largest cost of most calls.
		start := firstWord(pattern)
		mayMatch := func(text string) bool { return !isASCII(text) || strings.Contains(strings.ToLower(text), start) }
		return slices.ContainsFunc(texts, mayMatch) && search("(?i)"+pattern, texts...)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, pattern) })
}

// firstWord returns letters, in lower case, that every match of an expression holds.
func firstWord(pattern string) string {
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "^"), `\b`)
	rest := strings.TrimLeft(pattern, "abcdefghijklmnopqrstuvwxyz")
	// Each of these could make a letter optional.
	if strings.Contains(rest, "|") || strings.IndexAny(rest, "?*{(") == 0 || strings.HasPrefix(rest, `\Q`) {
		return ""
	}
	return strings.TrimSuffix(pattern, rest)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// uses returns the call's uses, or the one empty use of an event without a tool.
func uses(c dialect.Call) []dialect.Use {
	if c.Event.OnTool() {
		return c.Uses
	}
	return []dialect.Use{{}}
}

// textsOf returns what a pattern is looked for in: the prompt, the command
// line, or each argument of another tool. Agents spell paths in their own ways,
// so a file is also given in full and from the project's folder.
func textsOf(c dialect.Call, u dialect.Use, project string, commands []string) []string {
	switch {
	case !c.Event.OnTool():
		return []string{c.Prompt()}
	case u.Shell:
		return append([]string{u.Command}, commands...)
	}
	texts := []string{}
	if u.Path != "" {
		path := filepath.Clean(u.Path)
		texts = append(texts, path, strings.TrimPrefix(path, project+"/"))
	}
	for _, argument := range gjson.Parse(u.Input).ForEach {
		texts = append(texts, argument.String())
	}
	return texts
}
