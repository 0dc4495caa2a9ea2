package rule

import (
	"slices"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// maxCluster is the most letters after one dash that an entry means as separate
// options. A longer word, such as -delete, is one option.
const maxCluster = 3

// coversPlain compares calls of a program whose options are not known. The
// entry's leading words are subcommands; the rest may stand anywhere.
func (e call) coversPlain(args, dirs []string) answer {
	if asksForHelp(args) {
		return no
	}
	depth := slices.IndexFunc(e.args, func(word string) bool { return isOption(word) || strings.ContainsAny(word, "/.*~=") })
	if depth < 0 {
		depth = len(e.args)
	}
	result := hasSubcommands(args, e.args[:depth])
	if result == no || depth == len(e.args) {
		return result
	}
	options, operands := plainArgs(args)
	for _, word := range e.args[depth:] {
		if !isOption(word) {
			result = min(result, when(hasOperand(operands, word, dirs)))
			continue
		}
		wanted := spellings(word)
		if len(wanted) > 1 && len(wanted) <= 1+maxCluster {
			wanted = wanted[1:]
		} else {
			wanted = wanted[:1]
		}
		for _, want := range wanted {
			result = min(result, e.hasOption(options, want))
		}
	}
	return result
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// mayBeValue reports whether args[i] could belong to the option before it.
func mayBeValue(args []string, i int) bool {
	return i > 0 && isOption(args[i-1]) && args[i-1] != "--" && !strings.Contains(args[i-1], "=")
}

func asksForHelp(args []string) bool {
	i := slices.Index(args, "--help")
	return i >= 0 && !mayBeValue(args, i) && !slices.Contains(args[:i], "--")
}

// hasSubcommands looks for names at the start of args, passing over options and
// what might be their values.
func hasSubcommands(args, names []string) answer {
	result := yes
	for i := 0; i < len(args) && len(names) > 0; i++ {
		same := sameWord(args[i], names[0])
		if same == yes || !isOption(args[i]) && !mayBeValue(args, i) && !strings.HasPrefix(args[i], "+") {
			result, names = min(result, same), names[1:]
			if same == perhaps && i == len(args)-1 {
				return result // Unknown text may be several words.
			}
		}
	}
	return min(result, when(len(names) == 0))
}

func plainArgs(args []string) (options []getopt.Option, operands []string) {
	for i, word := range args {
		if word == "--" {
			return append(options, getopt.Option{}), append(operands, args[i+1:]...)
		}
		if !isOption(word) {
			operands = append(operands, word)
			continue
		}
		given := spellings(word)
		if _, value, attached := strings.Cut(word, "="); attached {
			operands = append(operands, value)
		} else if i+1 < len(args) {
			given[len(given)-1].Value, given[0].Value = args[i+1], args[i+1]
		}
		options = append(options, given...)
	}
	return options, operands
}

// spellings returns a word as one option, and then as a cluster if it could be one.
func spellings(word string) []getopt.Option {
	name, value, attached := strings.Cut(strings.TrimLeft(word, "-"), "=")
	options := []getopt.Option{{Name: name, Value: value}}
	if word[1] != '-' && !attached && !strings.ContainsAny(name, "-/.") {
		for _, letter := range name {
			options = append(options, getopt.Option{Name: string(letter)})
		}
	}
	return options
}
