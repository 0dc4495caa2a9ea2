package labels

import (
	"context"
	"fmt"
	"time"

	"sentinel/sources"
	"sentinel/sources/approval"
	"sentinel/sources/github"
)

// Lookup reads an issue that the operator has asked for by number, which
// approves its text as it is now. The trigger has no label. labels are those on
// the issue, spelled as configured where they are trigger labels.
func (s *Source) Lookup(ctx context.Context, number int) (t sources.Trigger, labels []string, err error) {
	issue, err := s.client.Issue(ctx, number)
	switch {
	case err != nil:
		return t, nil, err
	case issue.IsPull:
		return t, nil, fmt.Errorf("#%d is a pull request; give the number of an issue", number)
	case !issue.Open:
		return t, nil, fmt.Errorf("issue %d is closed; reopen it first", number)
	}
	all, err := s.readComments(ctx, issue)
	if err != nil {
		return t, nil, err
	}
	t = sources.Trigger{Key: sources.Key{Issue: number}, At: time.Now().UTC(), Title: issue.Title, Body: issue.Body, URL: issue.URL}
	// Every comment so far is approved, even if our clock is behind GitHub's.
	if t.Comments, err = approval.NewChecker(s.client, s.Trust).Admit(ctx, all, issue.Author, t.At.AddDate(1, 0, 0)); err != nil {
		return sources.Trigger{}, nil, err
	}
	for _, name := range issue.Labels {
		if label := s.configured(name); label != "" {
			name = label
		}
		labels = append(labels, name)
	}
	return t, labels, nil
}

// LabelEvent is the EventID that a poll would give key now, or 0 if the issue
// does not carry the label.
func (s *Source) LabelEvent(ctx context.Context, key sources.Key) (int64, error) {
	events, err := s.client.Events(ctx, key.Issue)
	if change := lastChange(events, key.Label); change.Kind == github.Labeled {
		return change.ID, nil
	}
	return 0, err
}
