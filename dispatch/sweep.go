package dispatch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sentinel/dispatch/runner/record"
	"sentinel/internal/config"
	"sentinel/internal/folder"
)

// leftover is the folder of a run that nobody is waiting for.
type leftover struct {
	dir        record.Dir
	ended      bool
	lastActive time.Time
	bytes      int64
}

// Sweep applies the retention period and the size cap to the runs that are not
// live and that keep does not claim. Their workspaces go at once; their logs and
// bundles go oldest first. While no run is under way, it also drops the copies
// of older programs, and the build caches if they alone are over the cap. A zero
// limit is no limit.
func (p *Pool) Sweep(keep func(id string) bool, limits config.Retention) error {
	leftovers, busy, err := p.survey(keep)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var total int64
	for i, run := range leftovers {
		if run.ended {
			err = errors.Join(err, run.dir.Tidy())
		}
		leftovers[i].bytes = folder.Size(string(run.dir))
		total += leftovers[i].bytes
	}
	slices.SortFunc(leftovers, func(a, b leftover) int { return a.lastActive.Compare(b.lastActive) })
	for _, run := range leftovers {
		if limits.Age > 0 && time.Since(run.lastActive) > limits.Age || limits.MaxBytes > 0 && total > limits.MaxBytes {
			err = errors.Join(err, folder.Remove(string(run.dir)))
			total -= run.bytes
		}
	}
	if busy {
		return err
	}
	return errors.Join(err, p.capCaches(keep, limits.MaxBytes), p.programs.dropOthers())
}

// survey finds the leftovers, and whether any run is under way.
func (p *Pool) survey(keep func(id string) bool) (leftovers []leftover, busy bool, err error) {
	entries, err := os.ReadDir(filepath.Join(p.stateDir, "runs"))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.IsDir() {
			continue
		}
		run, kept := leftover{dir: p.Record(entry.Name())}, keep(entry.Name())
		if run.lastActive, run.ended = run.dir.Ended(); !run.ended {
			// Another process may be launching this run, or be about to salvage it.
			run.lastActive = info.ModTime()
			kept = kept || run.dir.Live() || time.Since(run.lastActive) < abandonedAfter
			busy = busy || kept
		}
		if !kept {
			leftovers = append(leftovers, run)
		}
	}
	return leftovers, busy, err
}

// capCaches takes them away in one step, after a second look for runs: measuring
// and removing them are slow, and a run that lost its caches would fail its checks.
func (p *Pool) capCaches(keep func(id string) bool, maxBytes int64) (err error) {
	cache, dropped := filepath.Join(p.stateDir, "cache"), filepath.Join(p.stateDir, "cache.dropped")
	if maxBytes > 0 && folder.Size(cache) > maxBytes {
		if _, busy, _ := p.survey(keep); !busy {
			err = os.Rename(cache, dropped)
		}
	}
	return errors.Join(err, folder.Remove(dropped))
}

// abandonedAfter is when a run with neither a runner nor a verdict is given up.
const abandonedAfter = time.Hour

// CancelAll ends every live run.
func (p *Pool) CancelAll() (err error) {
	entries, _ := os.ReadDir(filepath.Join(p.stateDir, "runs")) // none, before the first run
	for _, entry := range entries {
		if _, ended := p.Record(entry.Name()).Ended(); !ended && p.Record(entry.Name()).Live() {
			err = errors.Join(err, p.Cancel(entry.Name()))
		}
	}
	return err
}
