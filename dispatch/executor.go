package dispatch

import (
	"context"

	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

// Executor is a place where runs happen: this machine's Pool, whose methods
// say what each must do, or a fleet.
type Executor interface {
	// Ready returns nil if a run could start now, and otherwise why not.
	Ready(ctx context.Context) error
	Run(ctx context.Context, id string, prepare func(context.Context) (Job, error), notify func(verdict.Notice)) (verdict.Verdict, error)
	Cancel(id string) error
	Say(id, text string) error
	Record(id string) record.Dir
	Bundle(id string) string
	LogPath(id string) string
	Release(id string)
	Sweep(keep func(id string) bool, limits config.Retention) error
	Close() error
}

// Ready is always nil: what this machine lacks, Preflight has named.
func (*Pool) Ready(context.Context) error { return nil }
