// Package metrics describes the daemon to Prometheus. It works only during a
// scrape, from the state and the events since the last one. Scrapes need no
// token, so no title, label, reason or repository name may become a label here.
package metrics

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// Engine is what the metrics need of an orchestrator.Engine.
type Engine interface {
	Journal() journal.Journal
	Config() config.Config
	Halted() core.Trouble
}

// Handler serves the metrics. Counters start at the ledger's present end.
func Handler(engine Engine) http.Handler {
	_, start, _ := engine.Journal().Global() // a ledger that cannot be read fails each scrape too
	// A daemon that is never scraped keeps no registry.
	build := sync.OnceValue(func() *scraper { return newScraper(engine, start) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { build().ServeHTTP(w, r) })
}

// scraper gathers for one scrape at a time.
type scraper struct {
	mu       sync.Mutex
	engine   Engine
	gauges   *gauges
	counters *counters
	registry *prometheus.Registry
}

func newScraper(engine Engine, start uint64) *scraper {
	registry := prometheus.NewRegistry()
	//nolint:staticcheck // its successor's package links database/sql into every start of sentinel
	registry.MustRegister(prometheus.NewProcessCollector(prometheus.ProcessCollectorOpts{}))
	return &scraper{engine: engine, gauges: newGauges(registry), counters: newCounters(registry, start), registry: registry}
}

// ServeHTTP writes the text format, which every scraper reads. promhttp would link
// the encoders of all the others.
func (s *scraper) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	err := errors.Join(s.gauges.set(s.engine, time.Now()), s.counters.catchUp(s.engine.Journal()))
	families, ungathered := s.registry.Gather()
	s.mu.Unlock()
	if err != nil || ungathered != nil {
		// The cause could name a signal.
		http.Error(w, "sentinel's state cannot be read; see `sentinel status`", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(w, family) // fails only if the scraper has left
	}
}
