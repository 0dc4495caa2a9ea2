package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/sources"
	"sentinel/sources/labels"
)

// Errand is work that an operator starts: a task in words, or an issue.
type Errand struct {
	Task  string
	Issue int
	// Repo is the issue's repository as owner/name. Empty means the checkout's.
	Repo   string
	Manual core.Manual
}

// handLabel stands for the label of work that has none, and selects the
// general playbook.
const handLabel = "kickoff"

// Kickoff queues an errand, and returns its signal's ID.
func (e *Engine) Kickoff(ctx context.Context, errand Errand) (string, error) {
	sh, in := e.shift.Load(), core.Kickoff{Manual: errand.Manual}
	in.Manual.Level = cmp.Or(in.Manual.Level, sh.Config.Kickoff.Verify)
	describe := sh.describeIssue
	if errand.Issue == 0 {
		describe = sh.describeTask
	}
	if err := describe(ctx, errand, &in); err != nil {
		return "", errors.New(sh.describe(err))
	}
	in.Trigger = sh.masked(in.Trigger)
	return in.Signal, e.Submit(ctx, in)
}

func (sh *shift) describeTask(ctx context.Context, errand Errand, in *core.Kickoff) (err error) {
	if errand.Repo != "" {
		return errors.New("a task works on the checkout that it is given in; run it in a checkout of " + errand.Repo)
	}
	title, _, _ := strings.Cut(strings.TrimSpace(errand.Task), "\n")
	in.Signal, in.Repo = "task-"+strings.ToLower(rand.Text()[:8]), core.Repository{ID: core.Local}
	in.Trigger = sources.Trigger{Key: sources.Key{Label: handLabel}, Title: text.Cut(text.Line(title), 200), Body: errand.Task}
	in.Manual.Base, err = sh.local.Import(ctx, in.Manual.Checkout)
	return err
}

// describeIssue gives an issue that has a trigger label that label's own
// signal, so that the label does not start the same work again.
func (sh *shift) describeIssue(ctx context.Context, errand Errand, in *core.Kickoff) error {
	r, err := sh.named(errand.Repo)
	if err != nil {
		return err
	}
	at, err := r.connect(ctx)
	if err != nil {
		return err
	}
	if _, err := r.settings(ctx); err != nil {
		return err
	}
	triggers := sh.Config.Sentinel.Labels.Labels
	source := labels.New(at.client, labels.Options{Labels: triggers, Trust: sh.Config.Sentinel.Trust})
	t, carried, err := source.Lookup(ctx, errand.Issue)
	if err != nil {
		return err
	}
	t.Label = handLabel
	for _, label := range triggers {
		if slices.Contains(carried, label) {
			t.Label = label // the last, so fix rather than replicate
		}
	}
	if t.Label != handLabel {
		t.EventID, err = source.LabelEvent(ctx, t.Key)
	}
	in.Signal, in.Repo, in.Trigger, in.Manual.Checkout = core.SignalID(at.ID, t.Key), at.Repository, t, ""
	return err
}

// named returns the served repository called owner/name, or with no name, the checkout's.
func (sh *shift) named(name string) (*repo, error) {
	if sh.noGitHub != nil {
		return nil, sh.noGitHub
	}
	for _, r := range sh.repos {
		client, err := sh.Client(r.Address)
		if name == "" && r.Address == "" || err == nil && strings.EqualFold(client.Name(), name) || r.bound != nil && strings.EqualFold(r.bound.Name, name) {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s is not served; name one of sentinel.repos with --repo", cmp.Or(name, "this checkout's repository"))
}
