// Package approval has the rules that every source of work on an issue shares:
// who may start work, which text they approved, and when that lapses. It must
// not know how an approval was found, nor what becomes of it.
package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github"
)

// Refusal is an answer, where any other error is a check that could not be made.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse formats a Refusal.
func Refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Who names an account in a Refusal.
func Who(login string) string { return cmp.Or(login, "a deleted account") }

// Checker asks about each account once, so it is meant for one poll. It is safe
// for concurrent use.
type Checker struct {
	client *github.Client
	trust  config.Trust
	roles  *github.Roles
}

// NewChecker sends nothing.
func NewChecker(client *github.Client, trust config.Trust) *Checker {
	return &Checker{client: client, trust: trust, roles: client.Roles()}
}

// Trusted reports whether login may start work. Such a person may also edit an
// approved issue, since they could approve it again themselves.
func (c *Checker) Trusted(ctx context.Context, login string) (bool, error) {
	if login != "" && slices.ContainsFunc(c.trust.Users, func(u string) bool { return strings.EqualFold(u, login) }) {
		return true, nil
	}
	role, err := c.roles.Of(ctx, login)
	return role == github.Writer || role == github.Triager && c.trust.Triage, err
}

// Act is what a trusted person did to approve an issue.
type Act struct {
	// Name and Again fill in a Refusal, as "label" and "apply it again" do.
	Name, Again string
	At          time.Time
	// EventID is set if the act is among the issue's events, whose order is
	// finer than their times.
	EventID int64
	// Renewed is when the same person last approved the issue in another way.
	Renewed time.Time
}

// Subject is an issue and its history. Its body and comments must be read
// after the act was seen, so that neither is older.
type Subject struct {
	github.Issue
	// Events reach back at least to the act.
	Events   []github.Event
	Edited   func() (github.Edited, error)
	Comments func() ([]github.Comment, error)
}

// Pin puts the text that act approved in t, or leaves t alone and says why not.
func (c *Checker) Pin(ctx context.Context, s Subject, act Act, t *sources.Trigger) error {
	title, err := c.title(ctx, s, act)
	if err != nil {
		return err
	}
	body, err := c.body(ctx, s, act)
	if err != nil {
		return err
	}
	all, err := s.Comments()
	if err != nil {
		return err
	}
	comments, err := c.Admit(ctx, all, s.Author, act.At)
	if err == nil {
		t.Title, t.Body, t.Comments = title, body, comments
	}
	return err
}

// Standing reads an issue, and says why work on it is no longer wanted if it is
// closed or gone.
func (c *Checker) Standing(ctx context.Context, number int) (issue github.Issue, lapsed string, err error) {
	issue, err = c.client.Issue(ctx, number)
	switch {
	case errors.Is(err, github.ErrDeleted):
		return issue, "the issue was deleted", nil
	case errors.Is(err, github.ErrTransferred):
		return issue, "the issue was transferred to another repository", nil
	case errors.Is(err, github.ErrNotFound):
		return issue, "the issue is no longer visible", nil
	case err == nil && !issue.Open:
		return issue, "the issue was closed", nil
	}
	return issue, "", err
}

// Withdrawn says why a signal's work is no longer wanted, if it is not: its
// issue has lapsed, or the label that started it is off.
func (c *Checker) Withdrawn(ctx context.Context, key sources.Key) (string, error) {
	issue, lapsed, err := c.Standing(ctx, key.Issue)
	if err == nil && lapsed == "" && key.Source == "" && !issue.HasLabel(key.Label) {
		lapsed = fmt.Sprintf("the label %q was removed", key.Label)
	}
	return lapsed, err
}
