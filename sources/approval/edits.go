package approval

import (
	"cmp"
	"context"
	"errors"
	"time"

	"sentinel/sources/github"
)

// Times are in whole seconds, so a tie may have come after the act.
func (a Act) mayPrecede(at time.Time) bool { return !at.Before(a.At) }

func (c *Checker) title(ctx context.Context, s Subject, act Act) (string, error) {
	title := s.Title
	for _, e := range s.Events {
		if e.Kind != github.Renamed {
			continue
		}
		title = cmp.Or(e.Title, s.Title)
		if act.EventID != 0 && e.ID > act.EventID || act.EventID == 0 && act.mayPrecede(e.At) {
			if err := c.checkEditor(ctx, act, "title", e.Actor); err != nil {
				return "", err
			}
		}
	}
	return title, nil
}

func (c *Checker) body(ctx context.Context, s Subject, act Act) (string, error) {
	edited, err := s.Edited()
	if errors.Is(err, github.ErrNoEdits) {
		return c.bodyWithoutEdits(ctx, s.Issue, act)
	}
	if err != nil {
		return "", err
	}
	for _, edit := range edited.Edits {
		if act.mayPrecede(edit.At) {
			if err := c.checkEditor(ctx, act, "body", edit.Editor); err != nil {
				return "", err
			}
		}
	}
	return edited.Body, nil
}

func (c *Checker) checkEditor(ctx context.Context, act Act, part, editor string) error {
	ok, err := c.Trusted(ctx, editor)
	if err == nil && !ok {
		return Refuse("the issue's %s was edited after the %s by %s, who has no write access; read it again, then %s", part, act.Name, Who(editor), act.Again)
	}
	return err
}

// bodyWithoutEdits decides from REST alone. Only writers and its author can
// edit an issue, and any edit moves its update time. So do comments, but one
// of those explains nothing: it may have been posted to cover an edit.
func (c *Checker) bodyWithoutEdits(ctx context.Context, issue github.Issue, act Act) (string, error) {
	if issue.Updated.Before(act.At) {
		// It was read before the act, perhaps.
		var err error
		if issue, err = c.client.Issue(ctx, issue.Number); err != nil {
			return "", err
		}
	}
	if min(issue.Updated.Sub(act.At), issue.Updated.Sub(act.Renewed)) < time.Second {
		return issue.Body, nil
	}
	ok, err := c.Trusted(ctx, issue.Author)
	if err == nil && !ok {
		err = Refuse("the issue changed after the %s, and without GraphQL the server cannot show that %s, who has no write access, has not edited it; read it again, then %s", act.Name, Who(issue.Author), act.Again)
	}
	return issue.Body, err
}
