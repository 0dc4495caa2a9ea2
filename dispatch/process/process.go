// Package process runs a command so that nothing it starts outlives it, and
// collects output within a bound. It knows nothing of agents or confinement.
//
// Each command runs under a keeper: this same executable, started under another
// name, which adopts the command's orphans and ends them. Importing the package
// is all that a program or a test needs in order to serve as one.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Exit codes of a command that never ran, as in env(1).
const (
	ExitUnprepared = 125
	ExitNotRun     = 127
)

const (
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
	// patience bounds the wait for processes that survive SIGKILL, such as
	// another user's.
	patience = 10 * time.Second
)

// Plain is the keeper of Command.
var Plain = NewKeeper("sentinel-keeper", func(string) error { return nil })

// Command is like exec.CommandContext, but the whole tree of processes ends when
// the command exits, ctx is cancelled or the caller dies, and Wait returns only
// after that. The command is looked up in the PATH of its own environment, and
// gets no controlling terminal and no descriptor but the standard three. Death
// by a signal is exit code 128 + the signal.
func Command(ctx context.Context, argv ...string) *exec.Cmd {
	return Plain.Command(ctx, "", argv...)
}

// Keeper is a kind of keeper, known by the name under which it is started, and
// with which it begins a complaint.
type Keeper struct{ Name string }

// NewKeeper declares a keeper that calls prepare first, on the thread that then
// starts the command. It must initialise a package-level variable: in a process
// that was started under that name, it does not return.
func NewKeeper(name string, prepare func(setting string) error) Keeper {
	if len(os.Args) < 4 || os.Args[0] != name {
		return Keeper{name}
	}
	parent, setting, argv := os.Args[1], os.Args[2], os.Args[3:]
	code := ExitUnprepared
	if err := prepare(setting); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	} else if code, err = keep(parent, argv); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	}
	// os.Exit would run the exit hooks of a program that never began.
	syscall.Exit(code)
	panic("unreachable")
}

// Command is the package's Command, with setting passed to the keeper's prepare.
func (k Keeper) Command(ctx context.Context, setting string, argv ...string) *exec.Cmd {
	path, err := executable()
	cmd := exec.CommandContext(ctx, path)
	cmd.Args = append([]string{k.Name, strconv.Itoa(os.Getpid()), setting}, argv...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace + 2*patience
	cmd.Err = err
	if len(argv) == 0 {
		cmd.Err = errors.New("the command is empty")
	}
	return cmd
}
