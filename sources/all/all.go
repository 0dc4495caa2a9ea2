// Package all is where sources are registered. It polls those that the config
// turns on, as if they were one.
package all

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/ci"
	"sentinel/sources/comment"
	"sentinel/sources/github"
	"sentinel/sources/labels"
	"sentinel/sources/scheduled"
)

// Source finds triggers in one repository.
type Source interface {
	// Poll emits what is new, and which of the active keys are gone. emit returns
	// once its batch is durable.
	Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) error
}

// Setup is what sources are made from.
type Setup struct {
	Client *github.Client
	Config config.Sentinel
	// CacheDir exists, and holds files that may be lost at any time. Without
	// one, nothing is kept.
	CacheDir string
	// Known gives the EventID last recorded for a key, or 0.
	Known func(sources.Key) int64
}

// Set is the sources that are on, by their keys' Source.
type Set map[string]Source

// Open sends nothing.
func Open(s Setup) Set {
	if s.Known == nil {
		s.Known = func(sources.Key) int64 { return 0 }
	}
	c, set := s.Config, Set{}
	if file, on := s.prepare("labels", c.Labels.Enabled); on {
		set[""] = labels.New(s.Client, labels.Options{Labels: c.Labels.Labels, Trust: c.Trust, CacheFile: file, Known: s.Known})
	}
	if file, on := s.prepare(comment.Name, c.Comments.Enabled); on {
		set[comment.Name] = comment.New(s.Client, comment.Options{Labels: c.Labels.Labels, Trust: c.Trust, CacheFile: file, Known: s.Known})
	}
	if file, on := s.prepare(ci.Name, c.CI.Enabled); on {
		set[ci.Name] = ci.New(s.Client, ci.Options{Workflows: c.CI.Workflows, CacheFile: file, Known: s.Known})
	}
	if file, on := s.prepare(scheduled.Name, len(c.Scheduled) > 0); on {
		set[scheduled.Name] = scheduled.New(scheduled.Options{Sweeps: c.Scheduled, CacheFile: file, Known: s.Known})
	}
	return set
}

// prepare names a source's cache file. A source that is off forgets, so that it
// does not later act on all that happened meanwhile.
func (s Setup) prepare(name string, enabled bool) (cacheFile string, on bool) {
	if s.CacheDir != "" {
		if cacheFile = filepath.Join(s.CacheDir, name+".json"); !enabled {
			_ = os.Remove(cacheFile)
		}
	}
	return cacheFile, enabled
}

// Poll implements Source. One source's failure does not stop the others. Labels
// come first, so that a command finds the signal that it is about.
func (set Set) Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) (err error) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		own := slices.DeleteFunc(slices.Clone(active), func(key sources.Key) bool { return key.Source != name })
		err = errors.Join(err, set[name].Poll(ctx, own, emit))
	}
	return err
}
