// Package hookgate is the enforcer that coding agents call before and after
// each step. It loads the rules, decides, and holds the gate's own commands. It
// knows nothing of the daemon, and must start in about a millisecond.
package hookgate

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	"sentinel/hookgate/dialect"
	"sentinel/internal/text"
)

//go:embed help.txt
var help string

// invocation is one run of the program.
type invocation struct {
	// policy and channel are set for a dispatched agent.
	policy, channel string
	stdout, stderr  io.Writer
}

// Main runs the gate with a program's arguments, less its name, and returns
// the exit code. With no command it answers the hook payload on stdin.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(stderr, "hookgate refused this because of a fault of its own: %v. Try another way of doing it, and report the fault.\n", cause)
			code = dialect.Blocked
		}
	}()
	// Under another name, the lean program is located as if it were sentinel.
	if len(args) > 0 && args[0] == program {
		args = args[1:]
	}
	in := invocation{stdout: stdout, stderr: stderr}
	flags := newFlags()
	flags.StringVar(&in.policy, "policy", "", "")
	flags.StringVar(&in.channel, "channel", "", "")
	if err := flags.Parse(args); err != nil {
		return in.exit(usageError{err})
	}
	switch {
	case (in.policy == "") != (in.channel == ""):
		return in.exit(usageError{errors.New("--policy and --channel go together")})
	case flags.NArg() > 0:
		return in.exit(in.command(flags.Arg(0), flags.Args()[1:]))
	case isDevice(stdin):
		fmt.Fprint(stderr, "hookgate: there is no hook payload on standard input.\n\n", help)
		return dialect.Blocked
	}
	return in.hook(stdin)
}

func (in invocation) command(name string, args []string) error {
	switch name {
	case "work":
		return in.work(args)
	case "note":
		return in.note(args)
	case "log":
		return in.log(args)
	case "sync":
		return in.sync(args)
	case "validate":
		return in.validate(args)
	case "explain":
		return in.explain(args)
	case "help":
		return flag.ErrHelp
	}
	return usageError{fmt.Errorf("there is no command %q", name)}
}

func (in invocation) exit(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(in.stdout, help)
		return 0
	case errors.As(err, new(usageError)):
		fmt.Fprintf(in.stderr, "hookgate: %s; see \"hookgate help\"\n", text.Line(err.Error()))
		return 2
	}
	fmt.Fprintln(in.stderr, "hookgate:", text.Terminal(err.Error()))
	return 1
}

func (in invocation) printf(format string, args ...any) {
	fmt.Fprint(in.stdout, text.Terminal(fmt.Sprintf(format, args...)))
}

// isDevice reports whether r is a terminal, at which a person would wait for ever.
func isDevice(r io.Reader) bool {
	f, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}
