package core

import (
	"cmp"

	"sentinel/sources"
)

// Polled is what a source found in a repository. Its Commands come as Ordered.
type Polled struct {
	Repo  Repository
	Batch sources.Batch
}

// Names implements Input.
func (in Polled) Names() (ids []string) {
	for _, t := range in.Batch.Triggers {
		ids = append(ids, SignalID(in.Repo.ID, t.Key))
	}
	return ids
}

func (in Polled) decide(d *decision) error {
	for _, t := range in.Batch.Triggers {
		id := SignalID(in.Repo.ID, t.Key)
		received := &SignalReceived{RepoID: in.Repo.ID, Repo: in.Repo.Name, Trigger: t}
		sig := d.state.Signals[id]
		switch {
		case t.Waiting != "":
			if sig == nil {
				d.emit(id, &SignalSeen{Subject: received.subject(), EventID: t.EventID, Reason: t.Waiting})
			}
		case sig == nil || sig.unchecked():
			d.emit(id, received)
		case t.EventID <= sig.Known(t.Key), t.Revision != "" && t.Revision == sig.Revision:
		case t.Yields && (!sig.Settled() || sig.Pull.Open()):
		case spoken(t.Key) && sig.wanted():
			d.emit(id, &SignalOrdered{Order: t.EventID, Actor: t.Actor, Verb: "start"})
		default:
			d.emit(id, received)
		}
	}
	for _, gone := range in.Batch.Gone {
		if sig := d.state.Signals[SignalID(in.Repo.ID, gone.Key)]; sig != nil && sig.NeedsLabel() && sig.Source == gone.Source {
			d.end(sig, &RoundEnded{Phase: Cancelled, Reason: gone.Reason, Unlabelled: true, Withdrawn: true}, quietly)
		}
	}
	return nil
}

// NeedsLabel reports whether taking the label off would cancel something. The
// answer to a review depends on the pull request instead.
func (s *Signal) NeedsLabel() bool {
	return s.Active() && !s.Round.Unlabelled && s.Round.ReviewFollowUps == 0
}

// Labelled returns a repository's signals whose triggers a poll must confirm.
func Labelled(s *State, repo int64) (keys []sources.Key) {
	for _, sig := range s.oldestFirst(func(sig *Signal) bool { return sig.RepoID == repo && sig.NeedsLabel() }) {
		keys = append(keys, sig.Key)
	}
	return keys
}

// SignalSeen records a label whose checks could not be made yet.
type SignalSeen struct {
	Subject
	EventID int64  `json:"event_id,omitempty"`
	Reason  string `json:"reason"`
}

// Type implements Change.
func (*SignalSeen) Type() string { return "signal.seen" }

func (c *SignalSeen) apply(_ *State, sig *Signal, e Event) {
	sig.Subject, sig.Reason, sig.Round.At = c.Subject, c.Reason, e.Time
	if !spoken(c.Key) {
		sig.LastEvent = c.EventID
	}
}

// SignalReceived pins a request and the text that it approved.
type SignalReceived struct {
	RepoID  int64           `json:"repo_id"`
	Repo    string          `json:"repo,omitempty"`
	Trigger sources.Trigger `json:"trigger"`
	Manual  *Manual         `json:"manual,omitempty"`
}

// Type implements Change.
func (*SignalReceived) Type() string { return "signal.received" }

func (c *SignalReceived) subject() Subject {
	return Subject{RepoID: c.RepoID, Repo: c.Repo, Key: c.Trigger.Key, Title: c.Trigger.Title, URL: c.Trigger.URL}
}

func (c *SignalReceived) apply(_ *State, sig *Signal, e Event) {
	t := c.Trigger
	next := Request{EventID: t.EventID, At: cmp.Or(t.At, e.Time), Refusal: t.Refusal, Manual: c.Manual}
	switch {
	case c.Manual != nil:
		next.EventID, next.Again, next.Unlabelled = max(t.EventID, sig.LastEvent), sig.again(e.Time), true
	case spoken(t.Key):
		next.EventID, next.Again, sig.LastOrder = sig.Round.EventID, sig.again(next.At), t.EventID
	}
	sig.Subject, sig.Revision, sig.Next, sig.LastEvent = c.subject(), t.Revision, &next, max(sig.LastEvent, next.EventID)
}
