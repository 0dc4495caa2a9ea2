package labels

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"sentinel/sources"
	"sentinel/sources/approval"
	"sentinel/sources/github"
)

// eventLag is how long a label may show on an issue before its event does.
const eventLag = time.Minute

// vet decides each fresh label of each candidate. Bodies are read only now,
// after the events, so that no body is older than the label that approves it.
func (p *poll) vet(ctx context.Context, fresh []*candidate) []sources.Trigger {
	var ahead sync.WaitGroup
	defer ahead.Wait()
	edited := p.editReader(ctx, fresh)
	for _, c := range fresh {
		c.edited = sync.OnceValues(func() (github.Edited, error) { return edited(c.Number) })
		c.comments = sync.OnceValues(func() ([]github.Comment, error) { return p.readComments(ctx, c.Issue) })
		// These overlap with the check of the actor, and keep their results.
		ahead.Go(func() { _, _ = c.edited() })
		ahead.Go(func() { _, _ = c.comments() })
	}
	each(fresh, func(c **candidate) error {
		p.decide(ctx, *c)
		return nil
	})
	var triggers []sources.Trigger
	for _, c := range fresh {
		triggers = append(triggers, c.triggers...)
	}
	slices.SortStableFunc(triggers, func(a, b sources.Trigger) int { return cmp.Compare(a.EventID, b.EventID) })
	return triggers
}

// editReader asks for all the candidates' edits at once, and singly for any
// that this leaves out.
func (p *poll) editReader(ctx context.Context, fresh []*candidate) func(issue int) (github.Edited, error) {
	many := sync.OnceValues(func() (map[int]github.Edited, error) {
		if len(fresh) == 1 {
			return nil, nil
		}
		var issues []int
		for _, c := range fresh {
			issues = append(issues, c.Number)
		}
		return p.client.EditedMany(ctx, issues)
	})
	return func(issue int) (github.Edited, error) {
		all, err := many()
		if edited, ok := all[issue]; ok || errors.Is(err, github.ErrNoEdits) {
			return edited, err
		}
		return p.client.Edited(ctx, issue)
	}
}

// decide fills in c.triggers. If one has to wait they all do, since their
// order matters to the orchestrator.
func (p *poll) decide(ctx context.Context, c *candidate) {
	var waiting string
	for _, label := range c.fresh {
		event := lastChange(c.events, label)
		t := sources.Trigger{
			Key: sources.Key{Issue: c.Number, Label: label}, Title: c.Title, URL: c.URL,
			EventID: event.ID, At: cmp.Or(event.At, c.Updated), Actor: event.Actor,
		}
		if err := p.pin(ctx, c, event, &t); err != nil {
			if why, ok := errors.AsType[approval.Refusal](err); ok {
				t.Refusal = string(why)
			} else {
				waiting, c.unclear = err.Error(), true
			}
		}
		c.triggers = append(c.triggers, t)
	}
	for i := range c.triggers {
		if t := &c.triggers[i]; waiting != "" && t.Refusal == "" {
			t.Waiting, t.Body, t.Comments = waiting, "", nil
		}
	}
}

// pin puts the text that event approved in t, or says why it cannot.
func (p *poll) pin(ctx context.Context, c *candidate, event github.Event, t *sources.Trigger) error {
	if event.Kind == "" {
		if time.Since(c.Updated).Abs() < eventLag {
			return errors.New("GitHub does not yet show who applied the label")
		}
		return approval.Refuse("GitHub has no record of who applied the label, as after it is renamed; remove it and apply it again")
	}
	ok, err := p.checker.Trusted(ctx, event.Actor)
	if err != nil {
		return err
	}
	if !ok {
		return approval.Refuse("the label was applied by %s, who has no write access; someone who has must remove it and apply it again, or see sentinel.trust", approval.Who(event.Actor))
	}
	act := approval.Act{Name: "label", Again: "remove the label and apply it again", At: event.At, EventID: event.ID}
	// A further trigger label from the same person approves the text anew.
	for _, other := range c.labels {
		if e := lastChange(c.events, other); e.Kind == github.Labeled && e.Actor == event.Actor && e.At.After(act.Renewed) {
			act.Renewed = e.At
		}
	}
	return p.checker.Pin(ctx, approval.Subject{Issue: c.Issue, Events: c.events, Edited: c.edited, Comments: c.comments}, act, t)
}

func (s *Source) readComments(ctx context.Context, issue github.Issue) ([]github.Comment, error) {
	if issue.Uncommented {
		return nil, nil
	}
	return s.client.Comments(ctx, issue.Number)
}
