package labels

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"sentinel/sources/github"
)

// cache is what lets a poll skip work. The ledger alone says what has run, so
// losing it costs requests and nothing else.
type cache struct {
	// It holds for one repository and one set of labels.
	Address string   `json:"address"`
	Labels  []string `json:"labels"`

	Listings map[string]github.Listing `json:"listings"`
	Settled  map[int]settled           `json:"settled"`
	Feed     feedCursor                `json:"feed"`

	saved []byte
}

// settled records that an issue's triggers were all emitted.
type settled struct {
	Version string `json:"version"`
	// Events has the label event of each trigger label on it.
	Events map[string]int64 `json:"events"`
}

func loadCache(file, address string, labels []string) *cache {
	c := &cache{}
	c.saved, _ = os.ReadFile(file)
	if json.Unmarshal(c.saved, c) == nil && c.Address == address && slices.Equal(c.Labels, labels) && c.Listings != nil && c.Settled != nil {
		return c
	}
	return &cache{Labels: labels, Listings: map[string]github.Listing{}, Settled: map[int]settled{}}
}

// save gives up quietly: a full disk should not also stop polls, which cancel work.
func (c *cache) save(file, address string) {
	c.Address = address
	data, err := json.Marshal(c)
	if err != nil || file == "" || bytes.Equal(data, c.saved) {
		return
	}
	if renameio.WriteFile(file, data, 0o600, renameio.WithTempDir(filepath.Dir(file))) == nil {
		c.saved = data
	}
}

// versions has a value for each listed issue that changes when it does.
func (c *cache) versions(labels []string) map[int]string {
	all := map[int]string{}
	for _, label := range labels {
		for n, version := range c.Listings[label].Versions() {
			all[n] += version
		}
	}
	return all
}

// distrust makes the next poll read afresh whatever an ETag could be hiding.
func (c *cache) distrust() {
	clear(c.Listings)
	if c.Feed.Missing {
		clear(c.Settled)
	}
	c.Feed = feedCursor{Last: c.Feed.Last}
}
