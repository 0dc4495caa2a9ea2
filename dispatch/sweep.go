package dispatch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/folder"
)

// leftover is the folder of a run that nobody is waiting for.
type leftover struct {
	path  string
	ended time.Time
	bytes int64
}

// Sweep applies the retention period and the size cap to the runs that are not
// live and that keep does not claim. Their workspaces go at once; their logs and
// bundles go oldest first. While no run is under way, it also drops the copies
// of older programs, and the build caches if they alone are over the cap. A zero
// limit is no limit.
func (p *Pool) Sweep(keep func(id string) bool, limits config.Retention) error {
	entries, err := os.ReadDir(filepath.Join(p.stateDir, "runs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var (
		leftovers []leftover
		total     int64
		busy      bool
	)
	for _, entry := range entries {
		dir := p.Record(entry.Name())
		info, statErr := entry.Info()
		if statErr != nil || !info.IsDir() {
			continue
		}
		lastActive, ended := dir.Ended()
		kept := keep(entry.Name())
		if !ended {
			// Another process may be preparing this run, or be about to salvage it.
			lastActive = info.ModTime()
			kept = kept || dir.Live() || time.Since(lastActive) < abandonedAfter
			busy = busy || kept
		}
		if !kept {
			if ended {
				err = errors.Join(err, dir.Tidy())
			}
			run := leftover{path: string(dir), ended: lastActive, bytes: sizeOf(string(dir))}
			leftovers, total = append(leftovers, run), total+run.bytes
		}
	}
	slices.SortFunc(leftovers, func(a, b leftover) int { return a.ended.Compare(b.ended) })
	for _, run := range leftovers {
		if limits.Age > 0 && time.Since(run.ended) > limits.Age || limits.MaxBytes > 0 && total > limits.MaxBytes {
			err = errors.Join(err, folder.Remove(run.path))
			total -= run.bytes
		}
	}
	if busy {
		return err
	}
	if cache := filepath.Join(p.stateDir, "cache"); limits.MaxBytes > 0 && sizeOf(cache) > limits.MaxBytes {
		err = errors.Join(err, folder.Remove(cache))
	}
	return errors.Join(err, p.programs.dropOthers())
}

// abandonedAfter is when a run with neither a runner nor a verdict is given up.
const abandonedAfter = time.Hour

func sizeOf(tree string) (bytes int64) {
	_ = filepath.WalkDir(tree, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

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
