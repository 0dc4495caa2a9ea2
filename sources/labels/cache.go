package labels

import (
	"slices"

	"sentinel/sources/github"
	"sentinel/sources/memo"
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

	file *memo.File[cache]
}

// settled records that an issue's triggers were all emitted.
type settled struct {
	Version string `json:"version"`
	// Events has the label event of each trigger label on it.
	Events map[string]int64 `json:"events"`
}

func loadCache(path, address string, labels []string) *cache {
	file, c := memo.Open[cache](path)
	if c.Address != address || !slices.Equal(c.Labels, labels) || c.Listings == nil || c.Settled == nil {
		c = cache{Labels: labels, Listings: map[string]github.Listing{}, Settled: map[int]settled{}}
	}
	c.file = file
	return &c
}

func (c *cache) save(address string) {
	c.Address = address
	c.file.Save(*c)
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
