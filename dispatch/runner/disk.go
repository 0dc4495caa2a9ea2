package runner

import (
	"context"
	"errors"
	"syscall"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/folder"
	"sentinel/internal/timer"
)

const (
	// fullBytes is the free space below which a write may well have failed.
	fullBytes  = 4 << 20
	spaceCheck = 100 * time.Millisecond
	// diskTries gives up on a step that fills the disk by itself, and then frees it.
	diskTries = 3
)

var errDiskFull = errors.New("the disk filled up during the run; free some space")

func (r *run) lacks(bytes int64) bool {
	free, err := r.dir.FreeBytes()
	return err == nil && free < bytes
}

// despiteFullDisk keeps work that has been paid for from being lost to a full
// disk: step waits for space, until ctx ends, and is repeated if it ran out.
func (r *run) despiteFullDisk(ctx context.Context, step func() error) error {
	r.awaitSpace(ctx, fullBytes)
	for try := 1; ; try++ {
		err := step()
		if err == nil || try == diskTries || ctx.Err() != nil || !errors.Is(err, syscall.ENOSPC) && !r.lacks(fullBytes) {
			return err
		}
		// The step may have freed what it wrote, so it gets what a launch would.
		r.awaitSpace(ctx, max(fullBytes, r.Config.Sentinel.Retention.MinFreeBytes))
	}
}

func (r *run) awaitSpace(ctx context.Context, bytes int64) {
	if !r.lacks(bytes) {
		return
	}
	r.starved = true
	// A run that filled the disk would wait for itself, and hold up all others.
	if folder.Size(r.dir.Work()) > r.room/2 {
		return
	}
	r.notify(verdict.Notice{Kind: verdict.Warned, Text: "the disk is full; the agent's finished work waits until you free some space"})
	for r.lacks(bytes) && timer.Sleep(ctx, spaceCheck) == nil {
	}
}
