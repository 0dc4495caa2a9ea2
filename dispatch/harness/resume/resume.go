// Package resume drives a program that takes no input while it works: it passes
// on a message by ending the process and resuming its session. It learns what
// the program does not report from the model proxy, and knows no program's
// flags or events.
package resume

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
	"sentinel/internal/timer"
)

// Program is what differs between such programs.
type Program struct {
	// API is nil if the program's model calls do not pass the proxy.
	API *modelproxy.API
	// Folder is the program's own, below Setup.Home. Before each process it is
	// emptied but for the entries that match Keep, and given Launch.Files.
	Folder string
	Keep   []string
	// Withheld are the entries at the top of the workspace through which a
	// repository could set the program up. They are away while it starts.
	Withheld []string
	// Instructions are the repository's files for this program.
	Instructions []string
	// Noise marks the lines of its stderr that are routine, or told already.
	Noise []string

	Launch func(Start) (Launch, error)
	// Read interprets one line of the program's output.
	Read func(gjson.Result) Event
}

// Start is what one process is to do.
type Start struct {
	harness.Setup
	// Session is empty for a new one.
	Session       string
	Guide, Prompt string
	// Hook is the shell line for every hook. Any failure of it blocks the call.
	Hook string
}

// Launch is how to start that process.
type Launch struct {
	Args, Env []string
	Stdin     string
	Files     map[string]string
}

// Event is what one line of output tells. Any of its fields may be empty.
type Event struct {
	Session string
	// Said continues the agent's current message.
	Said string
	// Tool and Subject describe a call that begins.
	Tool, Subject string
	// Replied marks the end of a call.
	Replied, Failed bool
	Reply           string
	// Problem is an error as the program words it. It is shown and never judged.
	Problem string
	// Done marks a turn that ran to its end.
	Done bool
	// Tokens are those of the whole process, and count only without an API.
	Tokens verdict.Tokens
}

var (
	//go:embed finish.md
	finish string
	//go:embed remind.md
	reminder string
	//go:embed again.md
	again string
)

// conversation is a session that each process resumes.
type conversation struct {
	harness.Setup
	program     Program
	guide, hook string
	// session is empty until the model has answered, since a program may drop a
	// session that holds no answer.
	session string
}

// Open is a Harness's Open.
func (p Program) Open(s harness.Setup) (harness.Agent, error) {
	schema := gjson.Get(s.AnswerSchema(), "@ugly").Raw
	c := &conversation{Setup: s, program: p, guide: s.Guide(fmt.Sprintf(strings.TrimSpace(finish), schema), p.Instructions...)}
	return c, c.writeHook()
}

func (c *conversation) name() string { return filepath.Base(c.Argv[0]) }

func (c *conversation) Take(ctx context.Context, turn harness.Turn) harness.Result {
	prompts, failures, reminded := []string{turn.Prompt}, 0, false
	for {
		l := &leg{conversation: c, Turn: turn, failures: failures}
		l.collect()
		prompts, l.waiting = append(prompts, l.waiting...), nil
		result := l.run(ctx, strings.Join(prompts, "\n\n"))
		// What the model has not answered may not have been saved either.
		if l.answered {
			prompts = nil
		}
		prompts, failures = append(prompts, l.waiting...), l.failures
		switch {
		case ctx.Err() != nil:
			return result
		case result.Fault == verdict.Quota && l.ending == nil && c.backOff(ctx, turn.Transcript, result.RetryAt, failures):
			if len(prompts) == 0 {
				prompts = []string{again}
			}
		case result.Outcome != "":
			for _, text := range l.waiting {
				fmt.Fprintln(turn.Transcript, "The agent stopped before it got:", text)
			}
			return result
		case len(l.waiting) > 0:
		case c.Policy.ReadOnly && result.Findings == nil && !reminded:
			prompts, reminded = []string{reminder}, true
		default:
			return result
		}
	}
}

// backOff sits out a rate limit for a program that gave up at once.
func (c *conversation) backOff(ctx context.Context, transcript io.Writer, until time.Time, failures int) (waited bool) {
	wait := max(time.Until(until), min(time.Second<<failures, time.Minute)/time.Duration(c.Speed))
	fmt.Fprintf(transcript, "The model API's rate limit is reached; resuming in %s.\n", wait.Round(time.Second))
	return timer.Sleep(ctx, wait) == nil
}
