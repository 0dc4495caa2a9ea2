package core

import (
	"fmt"
	"slices"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

// Write is a change owed to the outside. A signal's writes go out in order,
// and none holds a slot.
type Write struct {
	Kind WriteKind `json:"kind"`
	// Seq is the event that queued the write, and its name. What the write says
	// comes from the history up to there, however late it is sent.
	Seq uint64 `json:"seq,omitempty"`
	// Claimed asks for the claim to be checked first.
	Claimed bool `json:"claimed,omitempty"`

	// On is the issue or pull request that gets a reaction or comment.
	On   int  `json:"on,omitempty"`
	Head Head `json:"head,omitzero"`
	// Parent is what a push may find on the branch.
	Parent string `json:"parent,omitempty"`
	// Ending names the claim of a round that has ended, since the next may begin
	// before its writes are made.
	Ending claim.Ending `json:"ending,omitzero"`
}

// WriteKind says what a Write does.
type WriteKind string

const (
	React    WriteKind = "react"
	Push     WriteKind = "push"
	OpenPull WriteKind = "pull_request"
	// Deliver makes a task's local branch.
	Deliver WriteKind = "deliver"
	Comment WriteKind = "comment"
	// Unskip replaces a commit with one that CI runs on.
	Unskip      WriteKind = "unskip"
	FinishClaim WriteKind = "finish_claim"
)

func (k WriteKind) publishes() bool { return k == Push || k == OpenPull || k == Deliver }

// Head is a commit of sentinel's on a branch of sentinel's.
type Head struct {
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
	SkipsCI bool   `json:"skips_ci,omitempty"`
	// Continues is set when the branch was there before the commit.
	Continues bool `json:"continues,omitempty"`
}

// WatchesCI reports whether a result at this level is followed through CI. The
// others are published with CI skipped.
func (s *Signal) WatchesCI(level config.Level) bool {
	return level != config.Local && !s.Task() && s.Round.Proof != verdict.ProveFailure
}

func (d *decision) queue(sig *Signal, w Write) { d.emit(sig.ID, &WriteQueued{Write: w}) }

func (d *decision) publish(sig *Signal, head Head, parent string) {
	if sig.Task() {
		d.queue(sig, Write{Kind: Deliver, Head: head})
		return
	}
	if !head.Continues {
		parent = ""
	}
	d.queue(sig, Write{Kind: Push, Head: head, Parent: parent, Claimed: true})
}

// Sent tells that a write has been made.
type Sent struct {
	About
	WriteDone
}

func (in Sent) decide(d *decision) error {
	sig, w := d.first(in.Signal, in.Write)
	if sig == nil {
		return nil
	}
	in.Kind = w.Kind
	d.emit(sig.ID, &in.WriteDone)
	switch {
	case !w.Kind.publishes():
	case w.Kind == Push && sig.Round.Proof != verdict.ProveFailure:
		d.queue(sig, Write{Kind: OpenPull, Head: w.Head})
	case in.Pull.Closed || in.Pull.Merged:
		d.endWithPull(sig, in.Pull)
	case sig.WatchesCI(sig.Round.last().Level):
		d.emit(sig.ID, &CIWatched{})
	default:
		d.end(sig, &RoundEnded{Phase: Succeeded}, withReport)
	}
	return nil
}

// Unsendable tells that a write can never be made.
type Unsendable struct {
	About
	WriteAbandoned
	// Moved is set when someone else's commit is on the branch.
	Moved bool
}

func (in Unsendable) decide(d *decision) error {
	sig, w := d.first(in.Signal, in.Write)
	if sig == nil {
		return nil
	}
	in.Kind = w.Kind
	d.emit(sig.ID, &in.WriteAbandoned)
	switch {
	case w.Kind == Push && in.Moved:
		d.backOff(sig, fmt.Sprintf("%s changed while the agent worked, so the work is done again on top of it", w.Head.Branch))
	case w.Kind.publishes():
		d.fail(sig, "the result passed its checks but could not be published: "+in.Reason)
	}
	return nil
}

func (d *decision) first(signal string, write uint64) (*Signal, Write) {
	if sig := d.state.Signals[signal]; sig != nil && len(sig.Outbox) > 0 && sig.Outbox[0].Seq == write {
		return sig, sig.Outbox[0]
	}
	return nil, Write{}
}

func (s *Signal) unqueue(write uint64) {
	s.Outbox = slices.DeleteFunc(s.Outbox, func(w Write) bool { return w.Seq == write })
	s.Delay = Trouble{}
}

// WriteQueued makes a write durable before it is tried.
type WriteQueued struct{ Write }

// Type implements Change.
func (*WriteQueued) Type() string { return "write.queued" }

func (c *WriteQueued) apply(_ *State, sig *Signal, e Event) {
	w := c.Write
	// The pull request may be as new as the decision that queued this.
	if w.Seq = e.Seq; w.Kind == FinishClaim {
		sig.inherit(w.Ending.Trace)
		w.Ending.Trace = sig.trace()
	}
	sig.Outbox = append(sig.Outbox, w)
	if w.Kind.publishes() {
		sig.enter(Running, "publishing", time.Time{})
	}
}

// WriteDone records a write and what came of it.
type WriteDone struct {
	Write uint64    `json:"write"`
	Kind  WriteKind `json:"kind"`
	Head  Head      `json:"head,omitzero"`
	Pull  Pull      `json:"pull,omitzero"`
	// URL is a comment's.
	URL string `json:"url,omitempty"`
}

// Type implements Change.
func (*WriteDone) Type() string { return "write.done" }

func (c *WriteDone) apply(_ *State, sig *Signal, _ Event) {
	sig.unqueue(c.Write)
	if c.Head.Commit != "" {
		sig.Head, sig.Round.Faults = c.Head, 0
	}
	if c.Pull.Number != 0 {
		sig.Pull = c.Pull
	}
}

// WriteAbandoned gives up on a write, so that those behind it can go.
type WriteAbandoned struct {
	Write  uint64    `json:"write"`
	Kind   WriteKind `json:"kind"`
	Reason string    `json:"reason"`
}

// Type implements Change.
func (*WriteAbandoned) Type() string { return "write.abandoned" }

func (c *WriteAbandoned) apply(_ *State, sig *Signal, _ Event) { sig.unqueue(c.Write) }
