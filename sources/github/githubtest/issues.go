package githubtest

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Issue is an issue to add.
type Issue struct {
	Title string
	// Body is served as null when it is empty.
	Body string
	// Author defaults to Stranger. Maintainer applies the labels.
	Author string
	Labels []string
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID           int64
	Author, Body string

	created, updated time.Time
}

type issue struct {
	Issue
	number int
	// clock is the time of the last thing that happened to it.
	created, updated, clock              time.Time
	closed, locked, deleted, transferred bool

	events    []*event
	edits     []edit
	comments  []Comment
	reactions []string
	pull      *pull
}

type event struct {
	id          int64
	issue       *issue
	kind, actor string
	at          time.Time
	detail      object
}

type edit struct {
	editor string
	at     time.Time
}

// AddIssue opens an issue and returns its number.
func (s *Server) AddIssue(i Issue) int {
	defer s.change()()
	added := s.open(Issue{Title: i.Title, Body: i.Body, Author: cmp.Or(i.Author, Stranger)})
	for _, label := range i.Labels {
		s.label(Maintainer, added, label)
	}
	return added.number
}

// Label applies a label as Maintainer. If the issue has it already, it is
// removed first, with no request in between.
func (s *Server) Label(n int, label string) { s.LabelAs(Maintainer, n, label) }

// LabelAs is Label by someone else; "" is a deleted account.
func (s *Server) LabelAs(login string, n int, label string) {
	defer s.change()()
	s.label(login, s.issue(n), label)
}

// Unlabel removes a label.
func (s *Server) Unlabel(n int, label string) {
	defer s.change()()
	s.unlabel(Maintainer, s.issue(n), label)
}

// RenameLabel changes a label on every issue. Events keep the old name.
func (s *Server) RenameLabel(from, to string) {
	defer s.change()()
	for _, i := range s.issues {
		if at := i.labelIndex(from); at >= 0 {
			i.Labels[at] = to
		}
	}
}

// EditBody replaces an issue's body.
func (s *Server) EditBody(login string, n int, body string) {
	defer s.change()()
	i := s.issue(n)
	i.Body, i.updated = body, s.tick(i)
	i.edits = append(i.edits, edit{login, i.updated})
}

// EditTitle replaces an issue's title.
func (s *Server) EditTitle(login string, n int, title string) {
	defer s.change()()
	i := s.issue(n)
	i.updated = s.record(i, "renamed", login, object{"rename": object{"from": i.Title, "to": title}})
	i.Title = title
}

// AddComment returns the comment's ID.
func (s *Server) AddComment(login string, n int, body string) int64 {
	defer s.change()()
	return s.comment(login, s.issue(n), body).ID
}

// EditComment replaces a comment's body.
func (s *Server) EditComment(n int, id int64, body string) {
	defer s.change()()
	i := s.issue(n)
	c := &i.comments[slices.IndexFunc(i.comments, func(c Comment) bool { return c.ID == id })]
	c.Body, c.updated = body, s.tick(i)
}

// CloseIssue closes an issue, or a pull request without merging it.
func (s *Server) CloseIssue(n int) {
	defer s.change()()
	s.close(s.issue(n))
}

// Lock makes comments and reactions on an issue fail for good.
func (s *Server) Lock(n int) {
	defer s.change()()
	s.issue(n).locked = true
}

// Delete makes an issue answer 410.
func (s *Server) Delete(n int) {
	defer s.change()()
	s.issue(n).deleted = true
}

// Transfer makes an issue redirect to another repository.
func (s *Server) Transfer(n int) {
	defer s.change()()
	s.issue(n).transferred = true
}

// StopClock makes all that follows on an issue happen in the same second as
// what came last. Until then each step on an issue has a second of its own, so
// that a script's order is also the order of the times.
func (s *Server) StopClock() {
	defer s.change()()
	s.frozen = true
}

// Comments returns the comments on an issue or a pull request.
func (s *Server) Comments(n int) []Comment {
	defer s.read()()
	return slices.Clone(s.issue(n).comments)
}

// Reactions returns the token's reactions to an issue, such as "eyes".
func (s *Server) Reactions(n int) []string {
	defer s.read()()
	return slices.Clone(s.issue(n).reactions)
}

func (s *Server) issue(n int) *issue { return s.issues[n-1] }

func (s *Server) tick(i *issue) time.Time {
	if !s.frozen || i.clock.IsZero() {
		i.clock = slices.MaxFunc([]time.Time{time.Now().UTC().Truncate(time.Second), i.clock.Add(time.Second)}, time.Time.Compare)
	}
	return i.clock
}

func (s *Server) open(spec Issue) *issue {
	i := &issue{Issue: spec, number: len(s.issues) + 1}
	i.created = s.tick(i)
	i.updated = i.created
	s.issues = append(s.issues, i)
	return i
}

func (s *Server) close(i *issue) {
	if i.pull != nil {
		i.pull.lastSHA = s.headSHA(i)
	}
	i.closed, i.updated = true, s.record(i, "closed", Maintainer, nil)
}

func (s *Server) record(i *issue, kind, actor string, detail object) time.Time {
	e := &event{id: s.nextID(), issue: i, kind: kind, actor: actor, at: s.tick(i), detail: detail}
	i.events, s.events = append(i.events, e), append(s.events, e)
	return e.at
}

func (s *Server) label(login string, i *issue, label string) {
	s.unlabel(login, i, label)
	s.define(label)
	i.Labels = append(i.Labels, label)
	s.recordLabel(i, "labeled", login, label)
}

func (s *Server) unlabel(login string, i *issue, label string) {
	if at := i.labelIndex(label); at >= 0 {
		i.Labels = slices.Delete(i.Labels, at, at+1)
		s.recordLabel(i, "unlabeled", login, label)
	}
}

func (s *Server) recordLabel(i *issue, kind, login, label string) {
	if at := s.record(i, kind, login, object{"label": object{"name": label}}); s.options.LabelsTouch {
		i.updated = at
	}
}

func (i *issue) labelIndex(label string) int {
	return slices.IndexFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, label) })
}

func (s *Server) comment(login string, i *issue, body string) Comment {
	i.updated = s.tick(i)
	c := Comment{ID: s.nextID(), Author: login, Body: body, created: i.updated, updated: i.updated}
	i.comments = append(i.comments, c)
	return c
}
