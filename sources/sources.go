// Package sources holds the values that a source of signals hands to the
// orchestrator. It has data types only, so that the pure core can import it,
// and must know nothing of HTTP or the ledger.
package sources

import "time"

// Key names a signal within one repository.
type Key struct {
	Issue int `json:"issue"`
	// Label is spelled as in the configuration, whatever its case on GitHub.
	Label string `json:"label"`
}

// Trigger is one application of a trigger label, with the text it approved.
// At most one of Refusal and Waiting is set, and then Body and Comments are
// empty: text that nobody approved is not kept.
type Trigger struct {
	Key
	// EventID is GitHub's id of the label event, and grows with each round.
	// It is 0 when GitHub has no record of one; such a trigger never runs.
	EventID int64     `json:"event_id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor,omitempty"`

	Title    string    `json:"title"`
	Body     string    `json:"body,omitempty"`
	URL      string    `json:"url,omitempty"`
	Comments []Comment `json:"comments,omitempty"`

	// Refusal says why this round may not run.
	Refusal string `json:"refusal,omitempty"`
	// Waiting says why the checks could not be made. Every poll repeats them
	// and emits the trigger again, until they give an answer.
	Waiting string `json:"waiting,omitempty"`
}

// Comment is an issue comment that an agent may read.
type Comment struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}

// Gone reports that an unfinished signal is no longer wanted.
type Gone struct {
	Key
	Reason string `json:"reason"`
}

// Batch is one piece of a poll's result.
type Batch struct {
	Triggers []Trigger
	Gone     []Gone
}
