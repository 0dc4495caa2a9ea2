package runner

import (
	"context"
	"errors"
	"syscall"
	"time"
)

const (
	// fullBytes is the free space below which a write may well have failed.
	fullBytes = 4 << 20
	// spaceWait is how long finished work waits for space to be freed.
	spaceWait = 5 * time.Minute
)

var errDiskFull = errors.New("the disk filled up during the run; free some space")

func (r *run) diskFull() bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(string(r.dir), &disk) == nil && disk.Bavail*uint64(disk.Bsize) < fullBytes
}

// awaitSpace keeps work that has been paid for from failing on a disk that is
// full for a while.
func (r *run) awaitSpace(ctx context.Context) {
	if !r.diskFull() {
		return
	}
	r.console.Statusf("The disk is full; waiting up to %s for space", spaceWait)
	ctx, stop := context.WithTimeout(ctx, r.scaled(spaceWait))
	defer stop()
	for ctx.Err() == nil && r.diskFull() {
		time.Sleep(100 * time.Millisecond)
	}
}
