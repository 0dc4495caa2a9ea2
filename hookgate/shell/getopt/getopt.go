// Package getopt splits a program's arguments into options and operands, as
// getopt_long and git do. It knows no program: callers describe them.
package getopt

import (
	"slices"
	"strings"
)

// Spec lists a program's options, separated by spaces. Each has one or more
// spellings joined by "|", of which the last is its name. A final "=" means that
// it takes a value, and "?" that it takes one only in the same word:
//
//	"f|force o|push-option= signed?"
//
// A string needs no work at start-up, which a table of structs would.
type Spec string

// Option is one option that was given.
type Option struct {
	// Name is the name from the Spec, or the text given if the Spec lacks it.
	Name, Value string
}

// Args is a parsed argument list.
type Args struct {
	Options  []Option
	Operands []string
	// Separated is set if "--" was given.
	Separated bool
}

// Has reports whether any of the named options was given.
func (a Args) Has(names ...string) bool {
	_, ok := a.Value(names...)
	return ok
}

// Value returns the value of the last of the named options to be given.
func (a Args) Value(names ...string) (string, bool) {
	for _, o := range slices.Backward(a.Options) {
		if slices.Contains(names, o.Name) {
			return o.Value, true
		}
	}
	return "", false
}

// Parse reads options wherever they stand among the operands.
func (s Spec) Parse(words []string) Args { return s.parse(words, true) }

// Leading reads options up to the first operand.
func (s Spec) Leading(words []string) Args { return s.parse(words, false) }

func (s Spec) parse(words []string, permute bool) (a Args) {
	for len(words) > 0 {
		word := words[0]
		switch {
		case word == "--" || word == "--end-of-options":
			a.Separated = true
			a.Operands = append(a.Operands, words[1:]...)
			return a
		case strings.HasPrefix(word, "--"):
			words = s.long(&a, word[2:], words[1:])
		case len(word) > 1 && word[0] == '-':
			words = s.cluster(&a, word[1:], words[1:])
		case permute:
			a.Operands, words = append(a.Operands, word), words[1:]
		default:
			a.Operands = words
			return a
		}
	}
	return a
}

func (s Spec) long(a *Args, word string, rest []string) []string {
	given, value, attached := strings.Cut(word, "=")
	name, takes := s.find(given, true)
	if positive, negated := strings.CutPrefix(given, "no-"); name == "" && negated {
		if name, _ = s.find(positive, true); name != "" {
			a.cancel(name)
			name = "no-" + name
		}
	}
	if name == "" {
		name = given
	}
	if takes == '=' && !attached && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	a.Options = append(a.Options, Option{name, value})
	return rest
}

// cancel drops an option back to its previous negation, which dropped the rest.
func (a *Args) cancel(name string) {
	negation := "no-" + name
	for i := len(a.Options) - 1; i >= 0 && a.Options[i].Name != negation; i-- {
		if a.Options[i].Name == name {
			a.Options[i].Name = negation
		}
	}
}

func (s Spec) cluster(a *Args, letters string, rest []string) []string {
	for i, letter := range letters {
		name, takes := s.find(string(letter), false)
		if name == "" {
			name = string(letter)
		}
		if takes == 0 {
			a.Options = append(a.Options, Option{Name: name})
			continue
		}
		value := letters[i+1:]
		if value == "" && takes == '=' && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		a.Options = append(a.Options, Option{name, value})
		break
	}
	return rest
}

// find looks up a spelling. A program rejects an ambiguous abbreviation, so any
// answer to one is safe; it is the first option that fits.
func (s Spec) find(given string, long bool) (name string, takes byte) {
	for option := range strings.SplitSeq(string(s), " ") {
		if given == "" || !strings.Contains(option, given) {
			continue
		}
		spellings := strings.TrimRight(option, "=?")
		for spelling := range strings.SplitSeq(spellings, "|") {
			if long != (len(spelling) > 1) || !strings.HasPrefix(spelling, given) {
				continue
			}
			if spelling == given || name == "" {
				name, takes = spellings[strings.LastIndexByte(spellings, '|')+1:], 0
				if option != spellings {
					takes = option[len(spellings)]
				}
			}
			if spelling == given {
				return name, takes
			}
		}
	}
	return name, takes
}
