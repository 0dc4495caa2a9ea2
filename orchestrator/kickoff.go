package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// Errand is work that an operator starts: a task in words, or an issue.
type Errand struct {
	Task   string
	Issue  int
	Manual core.Manual
}

// handLabel stands for the label of work that has none, and selects the
// general playbook.
const handLabel = "kickoff"

// Kickoff queues an errand, and returns its signal's ID.
func (e *Engine) Kickoff(ctx context.Context, errand Errand) (string, error) {
	in := core.Kickoff{Manual: errand.Manual}
	in.Manual.Level = cmp.Or(in.Manual.Level, e.Config.Kickoff.Verify)
	var err error
	if errand.Issue != 0 {
		in.Manual.Checkout = ""
		in.Signal, in.Trigger, err = e.lookUp(ctx, errand.Issue)
	} else {
		title, _, _ := strings.Cut(strings.TrimSpace(errand.Task), "\n")
		in.Signal = "task-" + strings.ToLower(rand.Text()[:8])
		in.Trigger = sources.Trigger{Key: sources.Key{Label: handLabel}, Title: text.Cut(text.Line(title), 200), Body: errand.Task}
		in.Manual.Base, err = e.mirror.Import(ctx, in.Manual.Checkout)
	}
	if err != nil {
		return "", errors.New(e.describe(err))
	}
	in.Trigger = e.masked(in.Trigger)
	return in.Signal, e.loop.submit(ctx, in)
}

// lookUp gives an issue that has a trigger label that label's own signal, so
// that the label does not start the same work again.
func (e *Engine) lookUp(ctx context.Context, issue int) (string, sources.Trigger, error) {
	conn, err := e.hub.connect(ctx)
	if err != nil {
		return "", sources.Trigger{}, err
	}
	source := e.labelSource("", nil)
	t, labels, err := source.Lookup(ctx, issue)
	if err != nil {
		return "", t, err
	}
	t.Label = handLabel
	for _, label := range e.Config.Sentinel.Labels.Labels {
		if slices.Contains(labels, label) {
			t.Label = label // the last, so fix rather than replicate
		}
	}
	if t.Label != handLabel {
		t.EventID, err = source.LabelEvent(ctx, t.Key)
	}
	return core.SignalID(conn.ID, t.Key), t, err
}
