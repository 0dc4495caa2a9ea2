package dispatch_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sentinel/dispatch/verdict"
	"sentinel/internal/testenv"
)

func TestFinishedWorkOutlastsAFullDisk(t *testing.T) {
	t.Parallel()
	const hold = `touch "$SHARED/holding"; until [ -e "$SHARED/full" ]; do sleep 0.02; done`
	for name, c := range map[string]struct{ agent, check string }{
		"before it is read":   {hold, "true"},
		"while it is checked": {"true", hold + "; head -c 999999 /dev/zero >built"},
		"before it is kept":   {"true", hold},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, tally+"; "+fix+"; "+c.agent)
			f.job.Config.Commands.Test = []string{c.check}
			d, runs := f.daemonOnASmallDisk()
			f.until("the run holds", func() bool { return exists(filepath.Join(f.shared, "holding")) })
			ballast := fmt.Sprintf("/proc/%d/root%s/ballast", d.pid, runs)
			if err := os.WriteFile(ballast, make([]byte, 10<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("filling the disk: %v", err)
			}
			write(filepath.Join(f.shared, "full"), "")
			f.until("the run waits for space, or has ended", func() bool {
				pane := f.tmux("capture-pane", "-p")
				return pane == "" || strings.Contains(pane, "the disk is full")
			})
			_ = os.Remove(ballast) // the disk ends with the daemon

			f.expect(f.verdictOf(d), verdict.Succeeded, "")
			f.expectStarts(1)
		})
	}
}

func TestARunThatFillsTheDiskDoesNotWaitForItself(t *testing.T) {
	t.Parallel()
	f := setUp(t, fix+"; head -c 9999999 /dev/zero >runaway.log; true")
	d, _ := f.daemonOnASmallDisk()
	f.expect(f.verdictOf(d), verdict.Infrastructure, verdict.Disk)
}

// daemonOnASmallDisk gives the folder runs a disk in the daemon's own mount namespace.
func (f *fixture) daemonOnASmallDisk() (d daemonProcess, runs string) {
	if err := os.MkdirAll(f.options.StateDir, 0o700); err != nil {
		f.t.Fatal(err)
	}
	runs = filepath.Join(f.options.StateDir, "runs")
	return f.daemon(id, testenv.Tool(f.t, "bwrap"), "--die-with-parent", "--dev-bind", "/", "/", "--size", "9000000", "--tmpfs", runs), runs
}

func (f *fixture) verdictOf(d daemonProcess) (v verdict.Verdict) {
	if err := errors.Join(json.NewDecoder(d.output).Decode(&v), d.Wait()); err != nil {
		f.t.Fatal(err)
	}
	return v
}
