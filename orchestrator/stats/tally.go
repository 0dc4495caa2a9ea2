// Package stats counts what sentinel's work came to. It is a fold over events
// that reads no clock and does no I/O: the journal stores its rows. The JSON
// names of a Report are public interface.
package stats

import (
	"maps"
	"math/bits"
	"slices"
	"time"
)

// Counts are sums that can be added together. A round counts once, as it first
// ended; follow-ups after that add only runs and cost.
type Counts struct {
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
	Refused   int `json:"refused"`
	// Proven is how many of the succeeded rounds have proof.
	Proven int `json:"proven"`
	// HandedOn counts failed attempts that left their round to a further one.
	HandedOn int `json:"handed_on"`
	// Escalated counts the rounds that succeeded or failed on a later attempt
	// than the first, and Rescued those of them that succeeded.
	Escalated int `json:"escalated"`
	Rescued   int `json:"rescued"`

	Runs    int     `json:"runs"`
	CostUSD float64 `json:"cost_usd"`

	PullRequests int `json:"pull_requests"`
	Merged       int `json:"merged"`
	// Closed counts pull requests that were closed unmerged.
	Closed int `json:"closed"`
}

func (c *Counts) add(more Counts) {
	c.Succeeded += more.Succeeded
	c.Failed += more.Failed
	c.Cancelled += more.Cancelled
	c.Refused += more.Refused
	c.Proven += more.Proven
	c.HandedOn += more.HandedOn
	c.Escalated += more.Escalated
	c.Rescued += more.Rescued
	c.Runs += more.Runs
	c.CostUSD += more.CostUSD
	c.PullRequests += more.PullRequests
	c.Merged += more.Merged
	c.Closed += more.Closed
}

// Group is what a Tally is about: a label and a model, or else a day.
type Group struct {
	// Day is a date in UTC.
	Day   string `json:"day,omitempty"`
	Repo  int64  `json:"repo"`
	Label string `json:"label,omitempty"`
	Model string `json:"model,omitempty"`
}

// dayOf returns the Day that an instant falls in.
func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Tally is one group's counts.
type Tally struct {
	Group
	Counts
	// Waits are the times from a request to its pull request. Days have none.
	Waits waits `json:"waits,omitempty"`
}

// waits is a histogram with four bins to each doubling, so that its size does
// not grow with history. A bin holds a count and a sum of milliseconds.
type waits map[int][2]int64

func (w *waits) record(d time.Duration) {
	ms := max(d.Milliseconds(), 0)
	shift := max(bits.Len64(uint64(ms))-3, 0)
	w.add(waits{4*shift + int(ms>>shift): {1, ms}})
}

func (w *waits) add(more waits) {
	if *w == nil {
		*w = waits{}
	}
	for bin, m := range more {
		(*w)[bin] = [2]int64{(*w)[bin][0] + m[0], (*w)[bin][1] + m[1]}
	}
}

// quantile returns, in seconds, the mean of the bin that holds the quantile.
func (w waits) quantile(q float64) *float64 {
	var total, below int64
	for _, b := range w {
		total += b[0]
	}
	for _, bin := range slices.Sorted(maps.Keys(w)) {
		if below += w[bin][0]; float64(below) >= q*float64(total) {
			return new(float64(w[bin][1]/w[bin][0]) / 1000)
		}
	}
	return nil
}
