package runner

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
)

const maxMessageBytes = 64 << 10

//go:embed nudge.md
var nudgeText string

// steer passes on a person's line.
func (r *run) steer(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return errors.New("the message is empty")
	case len(line) > maxMessageBytes:
		return fmt.Errorf("the message is over %d KiB; shorten it", maxMessageBytes>>10)
	case !r.steerable.Load():
		return errors.New("the agent is not at work just now; try again if it is given another turn")
	}
	// The lead also keeps a line that starts with "/" from being read as a command.
	if !r.send(harness.Message{Text: "The operator says: " + line}) {
		return errors.New("the agent has not read its earlier messages; try again later")
	}
	r.notify(verdict.Notice{Kind: verdict.Steered, Text: line})
	return nil
}

func (r *run) nudge(number int) {
	if r.send(harness.Message{Text: strings.TrimSpace(nudgeText), Interrupt: true}) {
		limits := r.Config.Watchdog
		r.notify(verdict.Notice{
			Kind: verdict.Nudged,
			Text: fmt.Sprintf("no sign of life for %s; nudge %d of %d", limits.Staleness, number, limits.MaxNudges),
		})
	}
}

func (r *run) send(m harness.Message) bool {
	select {
	case r.messages <- m:
		return true
	default:
		return false
	}
}
