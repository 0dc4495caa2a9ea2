package githubtest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sentinel/internal/git"
)

// Pull is a pull request as it stands.
type Pull struct {
	Number                int
	Title, Body, URL      string
	Head, Base, HeadSHA   string
	Draft, Closed, Merged bool
}

// Review is a review to add.
type Review struct {
	// Author defaults to Maintainer.
	Author string
	// State defaults to CHANGES_REQUESTED. The others are COMMENTED, APPROVED,
	// DISMISSED and PENDING.
	State, Body string
	Inline      []Inline

	id        int64
	submitted time.Time
}

// Inline is a review's comment on one line.
type Inline struct {
	Path string
	Line int
	Body string
}

type pull struct {
	head, base              string
	fork                    string // its owner, for a pull request from one
	lastSHA                 string // once closed
	draft, merged, conflict bool
	reviews                 []Review
}

// Pulls returns every pull request, oldest first.
func (s *Server) Pulls() []Pull {
	defer s.read()()
	var pulls []Pull
	for _, i := range s.issues {
		if p := i.pull; p != nil {
			pulls = append(pulls, Pull{
				Number: i.number, Title: i.Title, Body: i.Body, URL: s.webURL(i),
				Head: p.head, Base: p.base, HeadSHA: s.headSHA(i), Draft: p.draft, Closed: i.closed, Merged: p.merged,
			})
		}
	}
	return pulls
}

// AddForkPull opens a pull request from a branch of Stranger's fork.
func (s *Server) AddForkPull(head string) int {
	defer s.change()()
	i := s.open(Issue{Title: head, Author: Stranger})
	i.pull = &pull{head: head, base: s.options.DefaultBranch, fork: Stranger}
	return i.number
}

// MarkReady takes a pull request out of draft.
func (s *Server) MarkReady(n int) {
	defer s.change()()
	s.issue(n).pull.draft = false
}

// MarkConflict makes a pull request conflict with its base.
func (s *Server) MarkConflict(n int) {
	defer s.change()()
	s.issue(n).pull.conflict = true
}

// Merge closes a pull request as merged. It moves no branch.
func (s *Server) Merge(n int) {
	defer s.change()()
	s.issue(n).pull.merged = true
	s.close(s.issue(n))
}

// AddReview returns the review's ID.
func (s *Server) AddReview(n int, r Review) int64 {
	defer s.change()()
	i := s.issue(n)
	r.Author, r.State = cmp.Or(r.Author, Maintainer), cmp.Or(r.State, "CHANGES_REQUESTED")
	r.id, r.submitted = s.nextID(), s.tick(i)
	i.pull.reviews = append(i.pull.reviews, r)
	return r.id
}

// SubmitReview requests the changes of a PENDING review, which keeps its ID.
func (s *Server) SubmitReview(n int, id int64) {
	defer s.change()()
	i := s.issue(n)
	r := &i.pull.reviews[slices.IndexFunc(i.pull.reviews, func(r Review) bool { return r.id == id })]
	r.State, r.submitted = "CHANGES_REQUESTED", s.tick(i)
}

func (s *Server) headSHA(i *issue) string {
	if i.pull.lastSHA != "" {
		return i.pull.lastSHA
	}
	return s.tip(i.pull.head)
}

// tip is a branch's commit, or "" if there is no such branch.
func (s *Server) tip(branch string) string {
	if s.options.GitDir == "" {
		return branch
	}
	out, _ := git.Repo{Dir: s.options.GitDir}.Run(context.Background(), "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
	return strings.TrimSpace(out)
}
