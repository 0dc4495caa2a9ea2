package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
)

// patience bounds every wait, so that a hang fails one test and says why.
const patience = 3 * time.Minute

// Status is the output of `sentinel status --json`. These types are spelled out
// apart from the product's, so that renaming a field there fails a test.
type Status struct {
	// Daemon is nil when none is up.
	Daemon *struct {
		PID int `json:"pid"`
	} `json:"daemon"`
	Problems []Problem `json:"problems"`
	Signals  []Signal  `json:"signals"`
}

// Problem is a pause, a cap or an outage.
type Problem struct {
	Kind   string    `json:"kind"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
}

// Signal is one of a status's signals.
type Signal struct {
	ID          string    `json:"id"`
	Repo        string    `json:"repo"`
	Issue       int       `json:"issue"`
	Label       string    `json:"label"`
	State       string    `json:"state"`
	Reason      string    `json:"reason"`
	Evidence    string    `json:"evidence"`
	PullRequest string    `json:"pull_request"`
	PullState   string    `json:"pull_request_state"`
	Branch      string    `json:"branch"`
	CI          string    `json:"ci"`
	Round       int       `json:"round"`
	Attempts    []Attempt `json:"attempts"`
	Unsent      []string  `json:"unsent"`
}

// Attempt is one of a signal's attempts.
type Attempt struct {
	Number         int     `json:"number"`
	Model          string  `json:"model"`
	TimeoutSeconds int     `json:"timeout_seconds"`
	Outcome        string  `json:"outcome"`
	CostUSD        float64 `json:"cost_usd"`
}

// Status runs `sentinel status --json`.
func (r *Rig) Status() (s Status) {
	r.t.Helper()
	r.check(json.Unmarshal([]byte(r.Sentinel("status", "--json")), &s))
	return s
}

// ask gets what a command would print, at a tenth of the cost of starting it.
// It is for the questions that waits repeat. There is no answer before the first run.
func ask[In any](r *Rig, op control.Op[In, control.Raw], in In) []byte {
	r.t.Helper()
	answer, err := op.Call(context.Background(), statedir.Dir(r.State), in)
	if !errors.Is(err, control.ErrNoLedger) {
		r.check(err)
	}
	return answer
}

// Signal returns an issue's newest signal, or the zero value.
func (r *Rig) Signal(issue int) Signal {
	r.t.Helper()
	var status Status
	if doc := ask(r, control.Status, control.Query{Selection: journal.Selection{Closed: -1}}); doc != nil {
		r.check(json.Unmarshal(doc, &status))
	}
	for _, s := range slices.Backward(status.Signals) {
		if s.Issue == issue {
			return s
		}
	}
	return Signal{}
}

// Await returns an issue's newest signal once it is in a state, with nothing
// left to post.
func (r *Rig) Await(issue int, state string) Signal {
	r.t.Helper()
	return r.AwaitSignal(issue, state, func(s Signal) bool { return s.State == state && len(s.Unsent) == 0 })
}

// AwaitSignal returns an issue's newest signal once it is as described.
func (r *Rig) AwaitSignal(issue int, description string, is func(Signal) bool) (s Signal) {
	r.t.Helper()
	r.Until(fmt.Sprintf("issue %d is %s", issue, description), func() bool {
		s = r.Signal(issue)
		return is(s)
	})
	return s
}

// Until returns once done reports true. It asks less often as time passes, so
// that waiting adds little to a busy machine's load.
func (r *Rig) Until(what string, done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); {
		waited := time.Since(start)
		if waited > patience {
			r.t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(min(20*time.Millisecond+waited/5, 500*time.Millisecond))
	}
}

// Event is a line of `sentinel events --json`.
type Event struct {
	Seq  int       `json:"seq"`
	Time time.Time `json:"time"`
	Type string    `json:"type"`
	// JSON is the whole line.
	JSON string `json:"-"`
}

// Events returns the events of the given types, or all of them.
func (r *Rig) Events(types ...string) []Event {
	r.t.Helper()
	var events []Event
	for line := range strings.Lines(string(ask(r, control.Events, journal.Page{UpTo: math.MaxUint64, Limit: math.MaxInt}))) {
		if len(types) == 0 || slices.Contains(types, gjson.Get(line, "type").Str) {
			e := Event{JSON: line}
			r.check(json.Unmarshal([]byte(line), &e))
			events = append(events, e)
		}
	}
	return events
}

func unlocked(path string) bool {
	lock := flock.New(path)
	defer lock.Close()
	free, err := lock.TryRLock()
	return free || err != nil
}
