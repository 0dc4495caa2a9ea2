// Package demo rehearses sentinel on a throwaway repository. The daemon,
// ledger, tmux, gate, sandbox and git are real; GitHub and the agent are not.
package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"sentinel/internal/folder"
	"sentinel/orchestrator/statedir"
	"sentinel/sources/github/githubtest"
)

// speed turns the five-minute cooldown into three seconds.
const speed = "100"

// Run plays the rehearsal. With a keyboard, it waits for Enter before it clears away.
func Run(ctx context.Context, keyboard io.Reader, out io.Writer) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var s stage
	if s.dir, err = os.MkdirTemp("", "sentinel-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Remove(s.dir)) }()
	if err := s.build(ctx); err != nil {
		return err
	}
	hub := githubtest.New(githubtest.Options{Repo: "shop", GitDir: s.origin()})
	defer hub.Close()
	sentinel := func(args ...string) *exec.Cmd {
		cmd := exec.Command(self, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = s.checkout(), out, out
		cmd.Env = append(append(os.Environ(), hub.Env()...), statedir.Variable+"="+s.state())
		return cmd
	}

	fmt.Fprint(out, `This is a rehearsal. GitHub is a local stand-in, and the agent is a script, not a model.
The daemon, ledger, tmux, gate and git are real, and the clock runs `+speed+` times as fast.
`)
	if s.unconfined != nil {
		fmt.Fprintf(out, "The scripted agent runs WITHOUT a sandbox, which real agents need: %v\n", s.unconfined)
	}
	fmt.Fprintln(out)

	daemon := sentinel("run", "--speed", speed)
	if err := daemon.Start(); err != nil {
		return err
	}
	running, ended := context.WithCancelCause(ctx)
	exited := make(chan struct{})
	go func() {
		ended(errors.Join(errors.New("the daemon ended early"), daemon.Wait()))
		close(exited)
	}()
	defer func() {
		stop := sentinel("stop", "--now")
		stop.Stdout = nil
		err = errors.Join(err, stop.Run())
		<-exited
	}()
	if hub.Await(running, func() bool { return len(hub.Requests()) > 0 }) != nil {
		return context.Cause(running)
	}
	if err := showDashboard(out, sentinel); err != nil {
		return err
	}
	fmt.Fprint(out, `
A maintainer labels an issue. Watch for a force push that the gate blocks, a first attempt
that claims success but fails sentinel's own checks, and the escalation that gets it right.

`)
	issue := hub.AddIssue(githubtest.Issue{
		Title: "No discount on small prices", Body: "`total 90 50` prints 90. Half of 90 is 45.", Labels: []string{"agent-todo: fix"},
	})
	if hub.Await(running, func() bool { return len(hub.Comments(issue)) > 0 }) != nil {
		return context.Cause(running)
	}
	fmt.Fprintf(out, "\n%s\n", heading("The comment on the issue"))
	fmt.Fprintln(out, hub.Comments(issue)[0].Body)
	pulls := hub.Pulls()
	if len(pulls) == 0 {
		return errors.New("the rehearsal ended with no pull request")
	}
	fmt.Fprintf(out, "\n%s\n#%d %s, from %s\n", heading("The draft pull request"), pulls[0].Number, pulls[0].Title, pulls[0].Head)
	fmt.Fprintf(out, "\n%s\n", heading("sentinel status"))
	if err := sentinel("status").Run(); err != nil || keyboard == nil {
		return err
	}
	if err := showDashboard(out, sentinel); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nThe daemon is still up. In another terminal, try:\n  export %s=%s\n  %s dashboard\n  %[3]s events\n  %[3]s logs %d\nPress Enter to end.\n",
		statedir.Variable, s.state(), self, issue)
	go func() {
		_, _ = bufio.NewReader(keyboard).ReadString('\n')
		ended(nil)
	}()
	<-running.Done()
	return nil
}

// showDashboard prints a fresh link, since each works only once.
func showDashboard(out io.Writer, sentinel func(...string) *exec.Cmd) error {
	ask := sentinel("dashboard", "--print")
	ask.Stdout = nil
	link, err := ask.Output()
	if err == nil {
		_, err = fmt.Fprintf(out, "\n%s\n%s", heading("Open the live dashboard"), link)
	}
	return err
}

func heading(title string) string {
	return "── " + title + " " + strings.Repeat("─", 70-len(title))
}
