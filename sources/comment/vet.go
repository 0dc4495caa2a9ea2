package comment

import (
	"context"
	"errors"

	"sentinel/sources"
	"sentinel/sources/approval"
	"sentinel/sources/github"
)

// vet gives nil for a comment that does nothing. A stranger's leaves no trace,
// since anyone could fill the ledger otherwise.
func (s *Source) vet(ctx context.Context, checker *approval.Checker, c github.Comment) (*sources.Batch, error) {
	asked := s.read(c)
	key := sources.Key{Source: Name, Issue: c.Issue, Label: asked.label}
	if asked.label != "" && s.Known(key) >= c.ID {
		return nil, nil
	}
	if ok, err := checker.Trusted(ctx, c.Author); !ok {
		return nil, err
	}
	issue, lapsed, err := checker.Standing(ctx, c.Issue)
	if err != nil || lapsed != "" || issue.IsPull {
		return nil, err
	}
	if asked.verb != "" {
		return &sources.Batch{Commands: []sources.Command{{ID: c.ID, Issue: c.Issue, Verb: asked.verb, Actor: c.Author, At: c.Created}}}, nil
	}

	events, err := s.client.Events(ctx, c.Issue)
	if err != nil {
		return nil, err
	}
	t := sources.Trigger{Key: key, EventID: c.ID, At: c.Created, Actor: c.Author, Title: issue.Title, URL: issue.URL}
	err = checker.Pin(ctx, approval.Subject{
		Issue: issue, Events: events,
		Edited:   func() (github.Edited, error) { return s.client.Edited(ctx, c.Issue) },
		Comments: func() ([]github.Comment, error) { return s.client.Comments(ctx, c.Issue) },
	}, approval.Act{Name: "comment", Again: "comment again", At: c.Created}, &t)
	if why, refused := errors.AsType[approval.Refusal](err); refused {
		t.Refusal = string(why)
	} else if err != nil {
		return nil, err
	}
	return &sources.Batch{Triggers: []sources.Trigger{t}}, nil
}
