// Package shell works out which commands a command line could run.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Analyze returns every command that line could run. An error means that the
// line cannot be judged; its text says why and what to do.
func Analyze(line string) (Script, error) {
	var s Script
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return s, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var c Command
			for _, word := range call.Args {
				text := word.Lit()
				if text == "" {
					text = Unknown
				}
				c.Args = append(c.Args, text)
			}
			s.Commands = append(s.Commands, c)
		}
	}
	return s, nil
}
