package core

import (
	"slices"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/sources"
)

// Signal is one repository, issue and trigger label, or one task given by hand.
type Signal struct {
	ID string `json:"id"`
	Subject
	// Born is the number of the signal's first event.
	Born    uint64    `json:"born"`
	Updated time.Time `json:"updated"`

	Phase  Phase  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Delay says what the next step is waiting out.
	Delay Trouble `json:"delay,omitzero"`

	Round Round `json:"round"`
	// Next is a request that waits for the current round to wind up.
	Next *Request `json:"next,omitempty"`
	// Live is the run that holds a slot. It can outlast a cancelled round.
	Live *Run `json:"live,omitempty"`
	// Runs counts the runs of all rounds.
	Runs   int     `json:"runs,omitempty"`
	Claim  Claim   `json:"claim,omitzero"`
	Outbox []Write `json:"outbox,omitempty"`

	Head Head `json:"head,omitzero"`
	Pull Pull `json:"pull,omitzero"`
	// LastReview is the newest review that has been answered.
	LastReview int64 `json:"last_review,omitempty"`
	// LastEvent is the newest trigger's event, even if it never got its round.
	LastEvent int64 `json:"last_event,omitempty"`
	// LastOrder is the newest comment that has been taken as an order.
	LastOrder int64 `json:"last_order,omitempty"`
	// Revision is that of the newest trigger.
	Revision string `json:"revision,omitempty"`
}

// Subject is what a signal is about.
type Subject struct {
	RepoID int64  `json:"repo_id"`
	Repo   string `json:"repo,omitempty"`
	sources.Key
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
}

// issue identifies an issue among all repositories.
type issue struct {
	repo   int64
	number int
}

func (s Subject) issue() issue { return issue{s.RepoID, s.Issue} }

// Phase is where a signal stands.
type Phase string

const (
	Queued Phase = "queued"
	// Running lasts until the result is pushed, though the slot is freed before.
	Running   Phase = "running"
	Cooldown  Phase = "cooldown"
	Watching  Phase = "watching"
	Succeeded Phase = "succeeded"
	Failed    Phase = "failed"
	Cancelled Phase = "cancelled"
	Refused   Phase = "refused"
)

// Request asks for a round.
type Request struct {
	// EventID and At are those of the label event.
	EventID int64     `json:"event_id,omitempty"`
	At      time.Time `json:"at"`
	Refusal string    `json:"refusal,omitempty"`
	Manual  *Manual   `json:"manual,omitempty"`
	// Again is when more work was asked for on a label event that may have had
	// its round. Sentinels that heard the same order agree on it.
	Again time.Time `json:"again,omitzero"`
	// Steal takes the claim from another sentinel.
	Steal bool `json:"steal,omitempty"`
	// Unlabelled is set when the round does not depend on the label being there.
	Unlabelled bool `json:"unlabelled,omitempty"`
}

// Manual holds the choices of an operator who started work by hand.
type Manual struct {
	Model   string        `json:"model,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Level   config.Level  `json:"verify,omitempty"`
	// Checkout is where a task's branch goes, and Base is where it starts.
	Checkout string `json:"checkout,omitempty"`
	Base     string `json:"base,omitempty"`
}

// Round is the work that follows one request.
type Round struct {
	// Number is 0 until the first request has been checked.
	Number int `json:"number"`
	Request
	Proof    verdict.Proof `json:"proof,omitempty"`
	Attempts []Attempt     `json:"attempts,omitempty"`
	Evidence verdict.Grade `json:"evidence,omitempty"`

	// Elsewhere is set once another sentinel has ended the round, and so has the first go at its reviews.
	Elsewhere bool `json:"elsewhere,omitempty"`

	// NotBefore ends a cooldown or a back-off.
	NotBefore time.Time `json:"not_before,omitzero"`
	// Faults counts infrastructure failures since the last result.
	Faults int `json:"faults,omitempty"`

	// FollowUp says what the next or current run answers, if anything.
	FollowUp        FollowUp  `json:"follow_up,omitempty"`
	CIFollowUps     int       `json:"ci_follow_ups,omitempty"`
	ReviewFollowUps int       `json:"review_follow_ups,omitempty"`
	WatchingSince   time.Time `json:"watching_since,omitzero"`
	CI              CIOutcome `json:"ci,omitempty"`
}

// Active reports whether the current round has yet to end.
func (s *Signal) Active() bool {
	return s.Phase == Queued || s.Phase == Running || s.Phase == Cooldown || s.Phase == Watching
}

// wanted reports whether a round is under way, or has been asked for.
func (s *Signal) wanted() bool { return s.Active() || s.Next != nil }

// Settled reports whether the signal has no work left, under way or to post.
func (s *Signal) Settled() bool {
	return !s.wanted() && s.Live == nil && len(s.Outbox) == 0
}

// Open reports whether anything can happen to the signal without a new request.
func (s *Signal) Open() bool { return !s.Settled() || s.Pull.Open() }

// Task reports whether the signal was given by hand as text, with no issue.
func (s *Signal) Task() bool { return s.RepoID == Local }

// Known returns the newest EventID that the signal has taken in from a key's
// source. A nil signal has taken in none.
func (s *Signal) Known(key sources.Key) int64 {
	switch {
	case s == nil:
		return 0
	case spoken(key):
		return s.LastOrder
	case s.unchecked():
		return 0
	}
	return s.LastEvent
}

// unchecked reports whether the signal is a label whose checks have yet to be made.
func (s *Signal) unchecked() bool { return s.Round.Number == 0 && s.Next == nil && s.Active() }

// spoken reports whether a trigger is a comment on an issue, whose number says
// nothing of its order among label events.
func spoken(key sources.Key) bool { return key.Issue != 0 && key.Source != "" }

// again returns at, or else the first instant that claims will take as later
// than the signal's last request.
func (s *Signal) again(at time.Time) time.Time {
	if at.After(s.Round.Again) {
		return at
	}
	return s.Round.Again.Add(time.Millisecond)
}

func (s *Signal) publishing() bool { return s.Phase == Running && s.Live == nil }

// posted reports whether nothing is in the outbox that a new run could overtake.
func (s *Signal) posted() bool {
	return !slices.ContainsFunc(s.Outbox, func(w Write) bool { return w.Kind != React })
}

func (r *Round) last() *Attempt { return &r.Attempts[len(r.Attempts)-1] }
