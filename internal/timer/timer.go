// Package timer waits in a way that can be cancelled. It knows nothing of what
// is being waited for.
package timer

import (
	"context"
	"time"
)

// Sleep returns nil after d, or ctx's error if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
