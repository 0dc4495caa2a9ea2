package labels

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"sentinel/sources/github"
)

// trusted reports whether login may start work. Such a person may also edit an
// approved issue, since they could approve it again themselves.
func (p *poll) trusted(ctx context.Context, login string) (bool, error) {
	if login != "" && slices.ContainsFunc(p.Trust.Users, func(u string) bool { return strings.EqualFold(u, login) }) {
		return true, nil
	}
	role, err := p.roles.Of(ctx, login)
	return role == github.Writer || role == github.Triager && p.Trust.Triage, err
}

func (p *poll) approvedTitle(ctx context.Context, c *candidate, label github.Event) (string, error) {
	title := c.Title
	for _, e := range c.events {
		if e.Kind != github.Renamed {
			continue
		}
		title = cmp.Or(e.Title, c.Title)
		if e.ID > label.ID {
			if err := p.checkEditor(ctx, "title", e.Actor); err != nil {
				return "", err
			}
		}
	}
	return title, nil
}

func (p *poll) approvedBody(ctx context.Context, c *candidate, label github.Event) (string, error) {
	edited, err := c.edited()
	if errors.Is(err, github.ErrNoEdits) {
		return p.bodyWithoutEdits(ctx, c, label)
	}
	if err != nil {
		return "", err
	}
	for _, edit := range edited.Edits {
		// Times are in whole seconds, so a tie may be an edit after the label.
		if !edit.At.Before(label.At) {
			if err := p.checkEditor(ctx, "body", edit.Editor); err != nil {
				return "", err
			}
		}
	}
	return edited.Body, nil
}

func (p *poll) checkEditor(ctx context.Context, part, editor string) error {
	ok, err := p.trusted(ctx, editor)
	if err == nil && !ok {
		return refuse("the issue's %s was edited after the label by %s, who has no write access; read it again, then remove the label and apply it again", part, who(editor))
	}
	return err
}

// bodyWithoutEdits decides from REST alone. Only writers and its author can
// edit an issue, and any edit moves its update time. So do comments, but one
// of those explains nothing: it may have been posted to cover an edit.
func (p *poll) bodyWithoutEdits(ctx context.Context, c *candidate, label github.Event) (string, error) {
	issue := c.Issue
	if issue.Updated.Before(label.At) {
		// It was read before the label, perhaps.
		var err error
		if issue, err = p.client.Issue(ctx, c.Number); err != nil {
			return "", err
		}
	}
	// A further trigger label from the same person approves the text anew.
	approved := label.At
	for _, other := range c.labels {
		if e := lastChange(c.events, other); e.Kind == github.Labeled && e.Actor == label.Actor && e.At.After(approved) {
			approved = e.At
		}
	}
	if issue.Updated.Sub(approved) < time.Second {
		return issue.Body, nil
	}
	ok, err := p.trusted(ctx, issue.Author)
	if err == nil && !ok {
		err = refuse("the issue changed after the label, and without GraphQL the server cannot show that %s, who has no write access, has not edited it; read it again, then remove the label and apply it again", who(issue.Author))
	}
	return issue.Body, err
}

func who(login string) string { return cmp.Or(login, "a deleted account") }
