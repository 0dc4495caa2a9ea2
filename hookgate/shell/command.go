package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Marks stand in a word for text that exists only when the line runs. They
// survive eval and nested shells.
const (
	// Unknown stands for any text.
	Unknown = "\ufffc"
	// WorkDir stands for the absolute path of the working folder, or of the
	// top of its repository.
	WorkDir = "\ufffb"
	// scrambled is Unknown that a program makes from text in the line. A Script
	// holds it as plain Unknown.
	scrambled = "\ufff9" + Unknown
)

// opaque reports whether nothing at all is known of a word.
func opaque(word string) bool { return word == Unknown || word == scrambled }

func unscrambled(word string) string { return strings.ReplaceAll(word, scrambled, Unknown) }

// Known reports whether all of a word's text is known.
func Known(word string) bool {
	return !strings.Contains(word, Unknown) && !strings.Contains(word, WorkDir)
}

// Program returns the name of the program that a command's first word runs.
// Letter case is dropped, as it is by the file systems of macOS.
func Program(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexByte(word, '/')+1:]), ".exe")
}

// Script is what a command line could run.
type Script struct {
	// Commands holds each distinct command once, a wrapper before what it wraps.
	Commands []Command
	// Writes holds the files that the line sends output into. Devices such
	// as /dev/null are left out.
	Writes []string
}

// Command is one program or builtin with its arguments.
type Command struct {
	// Args holds the expanded words, and is never empty.
	Args []string
	// Wrapper is set when the command does nothing but run others, which are
	// in the script too: env, timeout, sh -c.
	Wrapper bool
	// Delegated is set when a project's own runner starts the command, as
	// "uv run" does.
	Delegated bool
	// Interactive is set for a shell or interpreter that is given no program,
	// and so would run whatever is typed into it later.
	Interactive bool
	// Piped is set when standard input comes from a pipe or a redirect.
	Piped bool
	// Variable names the environment variable that holds the program, as in
	// "$MAKE clean". It is the only clue to which program that is.
	Variable string
}

// String returns the command as it could be typed, with … for unknown text.
func (c Command) String() string {
	return strings.NewReplacer(Unknown, "…", WorkDir, "$PWD").Replace(quoteAll(c.Args))
}

// quoteAll returns shell source that expands to exactly these words.
func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, special) || i == 0 && syntax.IsKeyword(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func special(r rune) bool { return r <= ' ' || strings.ContainsRune("\"#$&'()*;<>?[\\`{|}", r) }
