// Package all is where sources are registered. It polls those that the config
// turns on, as if they were one.
package all

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github"
	"sentinel/sources/labels"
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

func (s Setup) cacheFile(name string) string {
	if s.CacheDir == "" {
		return ""
	}
	return filepath.Join(s.CacheDir, name+".json")
}

// Set is the sources that are on, by their keys' Source.
type Set map[string]Source

// Open sends nothing.
func Open(s Setup) Set {
	set := Set{}
	if c := s.Config; c.Labels.Enabled {
		set[""] = labels.New(s.Client, labels.Options{Labels: c.Labels.Labels, Trust: c.Trust, CacheFile: s.cacheFile("labels"), Known: s.Known})
	}
	return set
}

// Poll implements Source. One source's failure does not stop the others.
func (set Set) Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) (err error) {
	for name, source := range set {
		own := slices.DeleteFunc(slices.Clone(active), func(key sources.Key) bool { return key.Source != name })
		err = errors.Join(err, source.Poll(ctx, own, emit))
	}
	return err
}
