package hookgate

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet(program, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseFlags returns a command's operands, of which there may be up to most.
// Flags may come before or after them.
func parseFlags(flags *flag.FlagSet, args []string, most int) ([]string, error) {
	var operands []string
	for len(args) > 0 {
		end := slices.IndexFunc(args, isProse)
		if end < 0 {
			end = len(args)
		}
		if err := flags.Parse(args[:end]); err != nil {
			return nil, usageError{err}
		}
		taken := end - flags.NArg()
		rest := args[taken:]
		if len(rest) == 0 || taken > 0 && args[taken-1] == "--" {
			operands = append(operands, rest...)
			break
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	if len(operands) > most {
		return nil, usageError{fmt.Errorf("%q is one argument too many", operands[most])}
	}
	return operands, nil
}

// isProse reports whether arg is text that only looks like a flag, as a list
// that starts with "- " does.
func isProse(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n")
}
