package claude

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"testing"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/process"
	"sentinel/dispatch/verdict"
)

// The real program is driven in package dispatch. These are the endings that it
// cannot be made to give on cue.
func TestRareEndings(t *testing.T) {
	const (
		gated    = `echo '{"type":"system","subtype":"hook_response","hook_event":"SessionStart","outcome":"success"}'; read prompt;`
		retrying = `echo '{"type":"system","subtype":"api_retry","attempt":1,"error":"overloaded"}';`
		answered = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"Halfway."}]}}';`
		deadline = `echo deadline >&2; while read line; do :; done`
	)
	for name, c := range map[string]struct {
		script string
		want   harness.Result
	}{
		"too old": {
			`echo warning >&2; echo "unknown option" >&2; exit 1`,
			harness.Faulted(verdict.Launch, "claude ended with exit status 1: unknown option"),
		},
		"crash at work": {
			gated + answered + "exit 9",
			harness.Result{Outcome: verdict.GaveUp, Reason: "claude ended with exit status 9", Summary: "Halfway."},
		},
		"hooks turned off":           {deadline, harness.Faulted(verdict.Gate, harness.GateSilent)},
		"deadline among retries":     {gated + retrying + deadline, harness.Faulted(verdict.Outage, "the model API failed or could not be reached (overloaded)")},
		"deadline after they healed": {gated + retrying + answered + deadline, harness.Result{Summary: "Halfway."}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			live := make(chan struct{})
			close(live)
			agent, err := open(harness.Setup{
				Argv: []string{"/bin/sh", "-c", c.script, "claude"}, Command: process.Command, Dir: t.TempDir(), Speed: 1,
				BaseFile: func(string) ([]byte, error) { return nil, fs.ErrNotExist }, GateLive: live, Beat: func() {},
			})
			if err != nil {
				t.Fatal(err)
			}
			got := agent.Take(ctx, harness.Turn{Prompt: "Work.", Transcript: onDeadline(stop)})
			if got.Outcome != c.want.Outcome || got.Fault != c.want.Fault || got.Reason != c.want.Reason || got.Summary != c.want.Summary {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

type onDeadline func()

func (stop onDeadline) Write(p []byte) (int, error) {
	if strings.Contains(string(p), "deadline") {
		stop()
	}
	return io.Discard.Write(p)
}
