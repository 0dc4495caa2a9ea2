package verify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/runlog"
)

const (
	// keep is short because the network, the date or the machine can make the same
	// commit end otherwise, and each change would then get the blame.
	keep      = time.Hour
	lockRetry = 20 * time.Millisecond
)

// onBase returns how a step ends on the base. Of all the runs that ask, in
// any process, one runs it and the others wait for its answer.
func (v *verification) onBase(ctx context.Context, s step) (*run, error) {
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q", v.Base, v.Commands.Setup, s)))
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
		v.record(verdict.BaseTree, r)
	} else {
		var err error
		if r, err = v.try(ctx, v.base(), s); err != nil {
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
	if expired(file) {
		return nil
	}
	var r run
	if content, err := os.ReadFile(file); err != nil || json.Unmarshal(content, &r) != nil || r.Command == "" {
		return nil
	}
	r.log = runlog.Read(r.Output, r.Dir)
	if r.lacks() != "" {
		return nil
	}
	return &r
}

func saveRun(file string, r *run) error {
	if !r.passed() && strings.Contains(strings.ToLower(r.Output), "no space left on device") {
		return nil // it says nothing about the base
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(file, content, 0o600); err != nil {
		return err
	}
	others, _ := os.ReadDir(filepath.Dir(file)) // tidying may fail unnoticed
	for _, entry := range others {
		if other := filepath.Join(filepath.Dir(file), entry.Name()); expired(other) {
			_ = os.Remove(other)
		}
	}
	return nil
}

func expired(file string) bool {
	info, err := os.Stat(file)
	return err != nil || time.Since(info.ModTime()) > keep
}
