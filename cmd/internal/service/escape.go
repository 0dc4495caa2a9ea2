package service

import (
	"fmt"
	"html"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"
)

// unwritable is a value that a definition has no way to hold.
type unwritable string

func (u unwritable) Error() string {
	return fmt.Sprintf("a service cannot be given %q; use a path without control characters, quotes, backslashes or a final space", string(u))
}

// escapes has one function for each way in which a manager reads a value.
func escapes() template.FuncMap {
	escape := func(refused func(string) bool, replace func(string) string) func(string) (string, error) {
		return func(s string) (string, error) {
			if strings.ContainsFunc(s, unicode.IsControl) || !utf8.ValidString(s) || refused != nil && refused(s) {
				return "", unwritable(s)
			}
			return replace(s), nil
		}
	}
	inQuotes := strings.NewReplacer("%", "%%", `\`, `\\`, `"`, `\"`)
	quote := func(s string) string { return `"` + inQuotes.Replace(s) + `"` }
	return template.FuncMap{
		// systemd takes a path to the end of its line, trims it, and joins the next line after a backslash.
		"path": escape(func(s string) bool { return strings.TrimRight(s, ` \`) != s },
			func(s string) string { return strings.ReplaceAll(s, "%", "%%") }),
		"program": escape(func(s string) bool { return strings.ContainsAny(s, `"'\`) }, quote),
		"quoted":  escape(nil, quote),
		"xml":     escape(nil, html.EscapeString),
	}
}
