// Package cli is sentinel's command line. Its commands parse, call and print,
// and hold no rules.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"sentinel/dispatch"
	"sentinel/dispatch/runner"
	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/text"
)

// Program is what tells sentinel from sentinel-fleet.
type Program struct {
	Name string
	// Executor runs attempts on the fleet that a config names.
	Executor func(config.Config, dispatch.Options) (dispatch.Executor, error)
	Commands []*cobra.Command
}

// app holds what commands use of the process.
type app struct {
	Program
	in       io.Reader
	out, err io.Writer
	now      func() time.Time
	// repo is --repo, as it was given.
	repo string
}

// errTold is the error of a command that has said what went wrong.
var errTold = errors.New("already told")

// Main runs a command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer, program Program) int {
	// These two run for every tool call and every attempt, so they skip the rest.
	switch {
	case len(args) > 0 && args[0] == "hookgate":
		return hookgate.Main(args[1:], stdin, stdout, stderr)
	case len(args) == 2 && args[0] == "runner":
		return runner.Main(args[1])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := (&app{Program: program, in: stdin, out: stdout, err: stderr, now: time.Now}).root()
	root.SetArgs(args)
	if err := root.ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		if !errors.Is(err, errTold) {
			fmt.Fprintln(stderr, program.Name+":", text.Terminal(err.Error()))
		}
		return 1
	}
	return 0
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   a.Name,
		Short: "Turn labelled GitHub issues into draft pull requests, with proof",
		Example: `  sentinel init --enable && sentinel run
  sentinel status --watch
  sentinel show 42`,
		Version: thisBuild().String(), SilenceUsage: true, SilenceErrors: true,
	}
	a.addRepoFlag(root)
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Start and stop", a.initCommand(), a.runCommand(), narrowed(a.kickoffCommand()), a.reloadCommand(), a.stopCommand(), a.demoCommand())
	group("Look", narrowed(a.statusCommand()), a.showCommand(), a.logsCommand(), narrowed(a.eventsCommand()), narrowed(a.statsCommand()),
		a.attachCommand(), a.dashboardCommand())
	group("Steer", a.retryCommand(), a.cancelCommand(), a.sayCommand(), a.pauseCommand(), a.resumeCommand())
	group("Maintain", narrowed(a.doctorCommand()), a.configCommand(), a.serviceCommand(), a.versionCommand(), a.ledgerCommand(), a.playbookCommand(),
		&cobra.Command{Use: "hookgate", Short: "The embedded gate; see `sentinel hookgate help`", Run: func(*cobra.Command, []string) {
			hookgate.Main([]string{"help"}, a.in, a.out, a.err)
		}})
	if len(a.Commands) > 0 {
		group("Fleet", a.Commands...)
	}
	explainArgs(root)
	return root
}

// explainArgs follows cobra's bare count of arguments with the command's usage.
func explainArgs(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nUsage: %s; see `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
			}
			return nil
		}
	}
	for _, child := range cmd.Commands() {
		explainArgs(child)
	}
}

// parent returns a command that only holds others, and refuses a word that names none.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use + " COMMAND", Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}
