// Package sources holds the values that a source of signals hands to the
// orchestrator. It has data types only, so that the pure core can import it,
// and must know nothing of HTTP or the ledger.
package sources

import "time"

// Key names a signal within one repository.
type Key struct {
	Issue int `json:"issue"`
	// Label is spelled as in the configuration, whatever its case on GitHub.
	// Its text after the last colon names the playbook. A source that has no
	// labels makes one up, such as "ci: fix".
	Label string `json:"label"`
	// Source is empty for the label source.
	Source string `json:"source,omitempty"`
	// Name tells apart a source's signals that have no issue, as a workflow's does.
	Name string `json:"name,omitempty"`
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

	// Revision is what the trigger is about, such as a commit. A signal has one
	// round for each.
	Revision string `json:"revision,omitempty"`
	// Yields drops the trigger while its signal is under way or has an open
	// pull request. Otherwise it cancels the round before it.
	Yields bool `json:"yields,omitempty"`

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
	Commands []Command
}

// Command is an order about an issue's signals, from someone who may start work.
type Command struct {
	// ID grows with each command, so that one emitted twice is known.
	ID    int64
	Issue int
	Verb  Verb
	Actor string
	At    time.Time
}

// Verb says what a Command asks for.
type Verb string

const (
	Retry  Verb = "retry"
	Cancel Verb = "cancel"
)
