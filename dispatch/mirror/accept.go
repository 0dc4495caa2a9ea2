package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git"
	"sentinel/internal/scope"
)

// Proposal is a run's work, as it left the runner.
type Proposal struct {
	// ID names the run, in a trailer of the commit.
	ID string
	// Bundle is the file that holds Commit, whose only parent must be Parent.
	Bundle, Parent, Commit string
	// Message and At are those of the commit to publish.
	Message string
	At      time.Time
	SkipCI  bool

	Scope    scope.Scope
	MaxBytes int64
}

// Refusal says why something will not be published, however often it is tried.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return &Refusal{Reason: fmt.Sprintf(format, args...)} }

// Accept checks a proposal in quarantine, and returns sentinel's own commit of
// its tree. The same proposal always gives the same commit. If the error is a
// *Refusal, nothing has entered the mirror.
func (m *Mirror) Accept(ctx context.Context, p Proposal) (string, error) {
	if !git.IsID(p.Parent) || !git.IsID(p.Commit) {
		return "", refuse("the result names %q and %q in place of commit ids", p.Parent, p.Commit)
	}
	quarantine, err := m.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(quarantine)
	store, err := workspace.NewStore(quarantine, m.dir)
	if err != nil {
		return "", err
	}
	if err := unbundle(ctx, store, p.Bundle); err != nil {
		return "", err
	}
	proposed, err := readCommits(ctx, git.Bare(quarantine), p.Commit)
	if err != nil {
		return "", err
	}
	if len(proposed[0].parents) != 1 || proposed[0].parents[0] != p.Parent {
		return "", refuse("the result %.12s is not one commit on top of %.12s", p.Commit, p.Parent)
	}
	objections, err := store.Inspect(ctx, p.Parent, p.Commit, workspace.Rules{Scope: p.Scope, MaxBytes: p.MaxBytes, Secrets: m.secrets})
	if err != nil {
		return "", err
	}
	if len(objections) > 0 {
		return "", &Refusal{Reason: strings.Join(objections, "\n")}
	}
	if err := m.adopt(quarantine); err != nil {
		return "", err
	}
	_ = m.mergePacks(ctx) // the work does not depend on it, and Tidy reports a failure
	message := compose(m.secrets.String(p.Message), p.ID, p.SkipCI)
	return m.commit(ctx, git.Commit{Tree: proposed[0].tree, Parent: p.Parent, Message: message, At: p.At})
}

func unbundle(ctx context.Context, store *workspace.Store, file string) error {
	bundle, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse("the result's bundle %s is gone; run the work again", file)
	} else if err != nil {
		return err
	}
	defer bundle.Close()
	err = store.Unbundle(ctx, bundle)
	if errors.Is(err, workspace.ErrMalformed) {
		return refuse("%s: %v", file, err)
	}
	return err
}
