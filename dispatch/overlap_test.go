package dispatch_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

func TestRunIsNotLostWhileItsAgentLives(t *testing.T) {
	t.Parallel()
	// With no sandbox to end it at once, this agent sits out its second of grace.
	f := setUp(t, `trap "" TERM; exec 9>"$SHARED/alive"; flock 9; `+ready+"; sleep 999")
	f.job.Config.Sandbox.Command = config.NoSandbox
	r := f.start(f.ctx, f.pool(), id)
	r.notice(verdict.Noted)
	if err := syscall.Kill(f.pid("#{pane_pid}"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	f.expect(r.wait(), verdict.Infrastructure, verdict.Lost)
	alive := flock.New(filepath.Join(f.shared, "alive"))
	defer alive.Close()
	if !must(alive.TryLock()) {
		t.Error("the agent outlived its verdict")
	}
}
