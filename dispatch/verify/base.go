package verify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/runlog"
)

const (
	// A failure may come from the network or the machine, so it is kept briefly.
	keepFailure = time.Hour
	keepPass    = 7 * 24 * time.Hour
	lockRetry   = 20 * time.Millisecond
)

func (v *verification) base() tree { return tree{verdict.BaseTree, v.Base} }

// onBase returns how a command ends on the base. Of all the runs that ask, in
// any process, one runs it and the others wait for its answer.
func (v *verification) onBase(ctx context.Context, kind verdict.CheckKind, command string) (*run, error) {
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %s %q", v.Base, v.Commands.Setup, kind, command)))
	if r := v.baseRuns[key]; r != nil {
		return r, nil
	}
	dir := filepath.Join(v.CacheDir, "base")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file := filepath.Join(dir, key+".json")
	lock := flock.New(filepath.Join(dir, key+".lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("waiting for the base's result: %w", err)
	}
	defer lock.Close()

	r := loadRun(file)
	if r != nil {
		v.record(verdict.BaseTree, kind, r)
	} else {
		var err error
		r, err = v.try(ctx, v.base(), kind, command)
		// Finishing shares the build caches, and drops what the set-up left in HOME.
		v.checkedOut = ""
		if err = errors.Join(err, v.Sandbox.Finish(sandbox.Base)); err != nil {
			return nil, err
		}
		if err := saveRun(file, r); err != nil {
			return nil, fmt.Errorf("keeping the base's result: %w", err)
		}
	}
	v.baseRuns[key] = r
	return r, nil
}

// loadRun returns nil for a file that is missing, damaged or too old, and for a
// run whose program was missing, since that may have been installed since.
func loadRun(file string) *run {
	info, err := os.Stat(file)
	if err != nil {
		return nil
	}
	var r run
	if content, err := os.ReadFile(file); err != nil || json.Unmarshal(content, &r) != nil || r.Command == "" {
		return nil
	}
	r.log = runlog.Read(r.Output, r.Dir)
	if age := time.Since(info.ModTime()); age > keepPass || age > keepFailure && !r.passed() || r.lacks() != "" {
		return nil
	}
	return &r
}

func saveRun(file string, r *run) error {
	old, _ := os.ReadDir(filepath.Dir(file)) // tidying may fail unnoticed
	for _, entry := range old {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepPass {
			_ = os.Remove(filepath.Join(filepath.Dir(file), entry.Name()))
		}
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return renameio.WriteFile(file, content, 0o600)
}

// prepareResult checks out the result. If its set-up fails, the base shows
// whether the change or the machine is to blame.
func (v *verification) prepareResult(ctx context.Context) error {
	err := v.prepare(ctx, v.result())
	if errors.As(err, new(setupError)) {
		if err := errors.Join(v.prepare(ctx, v.base()), v.Sandbox.Finish(sandbox.Base)); err != nil {
			return err
		}
	}
	return err
}
