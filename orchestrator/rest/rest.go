// Package rest gives back memory when a process falls quiet. It knows nothing
// of what the process does.
package rest

import (
	"context"
	"runtime/debug"
	"time"
)

const (
	// quiet is how long nothing must happen first.
	quiet = 2 * time.Second
	// again catches what reading takes, which is no activity.
	again = time.Minute
)

// Between returns a job that gives memory back after the start and after each
// burst of activity. activity returns a channel that is closed at the next of it.
func Between(activity func() <-chan struct{}) func(context.Context) error {
	return func(ctx context.Context) error {
		for calm := time.After(quiet); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-activity():
				calm = time.After(quiet)
			case <-calm:
				debug.FreeOSMemory()
				unmapFiles()
				calm = time.After(again)
			}
		}
	}
}
