package testdiff

import (
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/internal/config"
)

var (
	runsPackage = lazy.Regexp(`\b(?:npm|pnpm|yarn|bun)\b`)
	rule        = lazy.Regexp(`(?m)^([\w-]+) *:.*\n((?:\t.*\n?)+)`)
	recipeMarks = lazy.Regexp(`(?m)^[\t@+-]+`)
)

// Expand adds to commands the checks that make and npm run for them, so that a
// script behind either is known for what it is. read returns a file at the root
// of the base, or "".
func Expand(commands config.Commands, read func(name string) string) config.Commands {
	add := func(name, lines string) {
		switch {
		case strings.Contains(name, "lint"):
			commands.Lint = append(slices.Clip(commands.Lint), lines)
		case checkName().MatchString(name):
			commands.Test = append(slices.Clip(commands.Test), lines)
		}
	}
	uses := func() string { return strings.Join(slices.Concat(commands.Test, commands.Lint), " ") }
	if runsPackage().MatchString(uses()) {
		for key, line := range packageChecks(plain(read("package.json"))) {
			if name, isScript := strings.CutPrefix(key, "scripts."); isScript {
				add(name, line)
			}
		}
	}
	if makes().MatchString(uses()) {
		for _, m := range rule().FindAllStringSubmatch(plain(read("Makefile")), -1) {
			add(m[1], recipeMarks().ReplaceAllString(m[2], ""))
		}
	}
	return commands
}
