package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/text"
	"sentinel/orchestrator/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var fix, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try everything that sentinel needs, and say how to mend what fails",
		Long: `Try everything that sentinel needs, and say how to mend what fails: the tools, the
config, the token, the labels, the agent's login and the sandbox. A trial run then
tries the gate and the project's commands on the default branch. No model is paid.

It exits 1 if a check failed.`,
		Example: `  sentinel doctor
  sentinel doctor --fix --repo api`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), fix, asJSON) },
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "create missing labels without asking")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) doctor(ctx context.Context, fix, asJSON bool) (err error) {
	var exam doctor.Exam
	if exam.Root, err = checkout(ctx); err != nil {
		return err
	}
	if exam.Dir, err = stateDir(ctx); err != nil {
		return err
	}
	repo, err := a.repoOf(ctx, exam.Dir, issueAddress{})
	if err != nil {
		return err
	}
	exam.Repo = repo.Name
	var doing atomic.Pointer[string]
	exam.Doing = func(what string) { doing.Store(&what) }
	exam.Doing("checking")
	shown := a.progress()
	spin := func() func() {
		return shown.spin(ctx, func() string { return listed(*doing.Load(), fetching(exam.Dir)) })
	}
	stop := spin()
	// The line of progress makes way for whatever goes to standard output.
	aside := func(do func()) {
		stop()
		do()
		stop = spin()
	}
	findings, failures := []doctor.Finding{}, 0
	exam.Found = func(f doctor.Finding) {
		if findings = append(findings, f); f.Result == doctor.Failed {
			failures++
		}
		if !asJSON && ctx.Err() == nil {
			aside(func() { drawFinding(screen.Of(a.out), f) })
		}
	}
	exam.Allow = func(question string) (yes bool) {
		if keyboard := a.keyboard(); !fix && !asJSON && keyboard != nil {
			aside(func() { yes = a.ask(ctx, keyboard, question) })
		}
		return yes || fix
	}
	doctor.Run(ctx, exam)
	if stop(); ctx.Err() != nil {
		return ctx.Err()
	}
	if asJSON {
		err = a.printJSON(map[string]any{"ok": failures == 0, "checks": findings})
	}
	if failures > 0 {
		return fmt.Errorf("%s failed", count(failures, "check"))
	}
	return err
}

func drawFinding(s screen.Screen, f doctor.Finding) {
	const width = len("warning  trial run  ")
	mark := map[doctor.Result]screen.Style{doctor.Passed: screen.Green, doctor.Warned: screen.Yellow, doctor.Failed: screen.Red, doctor.Skipped: screen.Faint}
	s.Field(mark[f.Result].Of(fmt.Sprintf("%-9s%s", f.Result, f.Check)), width, screen.Plain.Of(f.Detail))
	if f.Output != "" {
		s.Field(screen.Span{}, width+2, screen.Faint.Of(f.Output))
	}
	if f.Remedy != "" {
		s.Field(screen.Span{}, width, screen.Bold.Of("Remedy: "+f.Remedy))
	}
}

// ask takes anything but a yes for a no.
func (a *app) ask(ctx context.Context, keyboard io.Reader, question string) bool {
	fmt.Fprintf(a.out, "%s [y/N] ", text.Line(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(keyboard).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
