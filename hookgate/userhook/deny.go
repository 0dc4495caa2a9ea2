package userhook

import (
	"path/filepath"
	"slices"
	"strings"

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
				// An accented letter has two encodings, and macOS uses the rarer.
				for i, text := range texts {
					texts[i] = norm.NFC.String(text)
				}
			}
			if d.matches(texts) {
				return d, true
			}
		}
	}
	return Denial{}, false
}

func (d Denial) matches(texts []string) bool {
	switch pattern := norm.NFC.String(d.Pattern); {
	case pattern == ".*":
		return true
	case d.Regex:
		return search("(?i)"+pattern, texts...)
	default:
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, pattern) })
	}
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
