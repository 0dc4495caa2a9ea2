package status

import (
	"cmp"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// Story is all that is known of one signal, over all its rounds.
type Story struct {
	Signal
	// Actor asked for the current round.
	Actor string `json:"actor,omitempty"`
	// Advice says what an operator can do next.
	Advice   string   `json:"advice,omitempty"`
	CostUSD  float64  `json:"cost_usd"`
	Runs     []Run    `json:"runs"`
	Timeline []Moment `json:"timeline"`
}

// Run is one launch of an agent.
type Run struct {
	// ID names its transcript.
	ID       string        `json:"id"`
	Round    int           `json:"round"`
	Attempt  int           `json:"attempt"`
	Model    string        `json:"model"`
	Worker   string        `json:"worker,omitempty"`
	FollowUp core.FollowUp `json:"follow_up,omitempty"`
	Started  time.Time     `json:"started"`
	// Verdict holds the evidence. It is null while the run is live.
	Verdict *verdict.Verdict `json:"verdict"`
	Denials []verdict.Notice `json:"denials,omitempty"`
}

// Moment is an event in words.
type Moment struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Type string    `json:"type"`
	Text string    `json:"text"`
	Tone Tone      `json:"tone,omitempty"`
	// Routine is set for bookkeeping.
	Routine bool `json:"routine,omitempty"`
}

// MomentOf presents one event.
func MomentOf(e core.Event) Moment {
	return Moment{Seq: e.Seq, Time: e.Time, Type: e.Change.Type(), Text: narrate(e), Tone: toneOf(e.Change), Routine: Routine(e)}
}

// Tell presents a signal, given its events.
func Tell(sig *core.Signal, events []core.Event, g core.Global, now time.Time) Story {
	s := Story{Signal: OfSignal(sig, g, now), Advice: advice(sig, g, now), Runs: []Run{}}
	var round int
	var followUp core.FollowUp
	for _, e := range events {
		s.Timeline = append(s.Timeline, MomentOf(e))
		switch c := e.Change.(type) {
		case *core.SignalReceived:
			s.Actor = c.Trigger.Actor
		case *core.RoundStarted:
			round, followUp = c.Number, ""
		case *core.FollowUpRequested:
			followUp = c.Kind
		case *core.RunStarted:
			s.Runs = append(s.Runs, Run{ID: c.ID, Round: round, Attempt: c.Attempt, Model: c.Model, FollowUp: followUp, Started: e.Time})
		case *core.RunNoticed:
			s.Runs[len(s.Runs)-1].notice(c.Notice)
		case *core.RunEnded:
			s.Runs[len(s.Runs)-1].Verdict = &c.Verdict
			s.CostUSD += c.Verdict.CostUSD
		}
	}
	return s
}

func (r *Run) notice(n verdict.Notice) {
	switch n.Kind {
	case verdict.Denied:
		r.Denials = append(r.Denials, n)
	case verdict.Placed:
		r.Worker = cmp.Or(n.Subject, r.Worker)
	}
}
