// Package command drives any program as an agent: it runs once, and exit 0
// claims success. It knows nothing of what the program does.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// Harness runs sentinel.default_agent.command.
var Harness = harness.Harness{
	Argv:    func(configured []string) []string { return configured },
	Install: "it is named by sentinel.default_agent.command",
	Open:    func(s harness.Setup) (harness.Agent, error) { return agent{s}, nil },
}

// summaryBytes is more than a verdict keeps, so that a secret cut in two here
// never shows.
const summaryBytes = 32 << 10

type agent struct{ harness.Setup }

func (a agent) Take(ctx context.Context, turn harness.Turn) harness.Result {
	promptFile, gate := filepath.Join(a.Dir, "prompt.md"), filepath.Join(a.Dir, "gate")
	// Messages go to a file because many programs wait for the end of an open stdin.
	inbox, err := os.OpenFile(filepath.Join(a.Dir, "inbox"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err == nil {
		defer inbox.Close()
		err = errors.Join(
			os.WriteFile(promptFile, []byte(turn.Prompt), 0o600),
			os.WriteFile(gate, []byte("#!/bin/sh\nexec "+harness.ShellLine(a.Gate)+" \"$@\"\n"), 0o700))
	}
	if err != nil {
		return harness.Faulted(verdict.Launch, err.Error())
	}

	cmd := a.Command(ctx, a.Argv...)
	cmd.Env = append(cmd.Env,
		"SENTINEL_PROMPT_FILE="+promptFile,
		"SENTINEL_ISSUE="+strconv.Itoa(a.Issue),
		"SENTINEL_ATTEMPT="+strconv.Itoa(a.Attempt),
		"SENTINEL_MODEL="+a.Model,
		"SENTINEL_GATE="+gate,
		"SENTINEL_INBOX="+inbox.Name())
	summary, stderr := process.NewOutput(0, 2*summaryBytes), process.NewOutput(2<<10, 0)
	output := io.MultiWriter(heartbeat(a.Beat), turn.Transcript)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(output, summary), io.MultiWriter(output, stderr)
	if err := cmd.Start(); err != nil {
		return harness.Faulted(verdict.Launch, fmt.Sprintf("start %s: %v", a.Argv[0], err))
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case m := <-turn.Messages:
			fmt.Fprintln(inbox, m.Text)
		case err := <-exited:
			result := harness.Result{Summary: strings.TrimSpace(text.Tail(summary.String(), summaryBytes))}
			switch {
			case err == nil || ctx.Err() != nil:
			case result.Summary == "" && sandbox.NeverRan(cmd.ProcessState.ExitCode(), stderr.String()):
				return harness.Faulted(verdict.Launch, "the agent's command could not be started; check its #! line, and what it needs of sandbox.read: "+stderr.String())
			default:
				result.Outcome, result.Reason = verdict.GaveUp, "the agent's command ended with "+err.Error()
			}
			return result
		}
	}
}

type heartbeat func()

func (beat heartbeat) Write(p []byte) (int, error) {
	beat()
	return len(p), nil
}
