// Package metrics describes the daemon to Prometheus. It works only during a
// scrape, from the state and the events since the last one. Scrapes need no
// token, so no title, label, reason or repository name may become a label here.
package metrics

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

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

// scraper serves one scrape at a time.
type scraper struct {
	mu       sync.Mutex
	engine   Engine
	gauges   *gauges
	counters *counters
	encode   http.Handler
}

func newScraper(engine Engine, start uint64) *scraper {
	registry := prometheus.NewRegistry()
	//nolint:staticcheck // its successor's package links database/sql into every start of sentinel
	registry.MustRegister(prometheus.NewProcessCollector(prometheus.ProcessCollectorOpts{}))
	return &scraper{
		engine: engine, gauges: newGauges(registry), counters: newCounters(registry, start),
		// A compressor's tables are a hundred times the size of the page.
		encode: promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}),
	}
}

func (s *scraper) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gauges.set(s.engine, time.Now()) != nil || s.counters.catchUp(s.engine.Journal()) != nil {
		// The cause could name a signal.
		http.Error(w, "sentinel's state cannot be read; see `sentinel status`", http.StatusServiceUnavailable)
		return
	}
	s.encode.ServeHTTP(w, r)
}
