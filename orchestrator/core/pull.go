package core

import "cmp"

// Pull is a signal's pull request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Draft  bool   `json:"draft,omitempty"`
	Closed bool   `json:"closed,omitempty"`
	Merged bool   `json:"merged,omitempty"`
}

// Open reports whether there is a pull request, and it is open.
func (p Pull) Open() bool { return p.Number != 0 && !p.Closed && !p.Merged }

// PullSeen is one look at a pull request.
type PullSeen struct {
	About
	// Commit is the signal's head when the look began.
	Commit string
	Pull   Pull
}

func (in PullSeen) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	if sig == nil || sig.Pull.Number != in.Pull.Number || sig.Head.Commit != in.Commit || sig.Pull == in.Pull {
		return nil
	}
	if in.Pull.Open() {
		// While the branch may be about to move, "ready" cannot be tied to a commit.
		if !sig.Settled() && sig.Phase != Watching {
			return nil
		}
		d.emit(sig.ID, &PullChanged{Pull: in.Pull})
		if sig.Pull.Draft && !in.Pull.Draft && sig.Head.SkipsCI {
			d.queue(sig, Write{Kind: Unskip, Head: sig.Head})
		}
		return nil
	}
	in.Pull.URL = cmp.Or(in.Pull.URL, sig.Pull.URL) // a deleted one has none
	d.emit(sig.ID, &PullChanged{Pull: in.Pull})
	if sig.Phase == Watching || sig.Active() && sig.Round.FollowUp != "" {
		d.endWithPull(sig, in.Pull)
	}
	return nil
}

// endWithPull ends a round whose pull request a person has decided on.
func (d *decision) endWithPull(sig *Signal, pull Pull) {
	ended := &RoundEnded{Phase: Cancelled, Reason: "the pull request was closed"}
	if pull.Merged {
		ended = &RoundEnded{Phase: Succeeded, Reason: "the pull request was merged"}
	}
	d.end(sig, ended, quietly)
}

// PullChanged records that a pull request became ready or a draft, or was closed or merged.
type PullChanged struct{ Pull }

// Type implements Change.
func (*PullChanged) Type() string { return "pull.changed" }

func (c *PullChanged) apply(_ *State, sig *Signal, _ Event) { sig.Pull = c.Pull }
