package dashboard

import (
	"embed"
	"net/http"

	"sentinel/orchestrator/core"
)

//go:embed web
var web embed.FS

func (b *Board) routes(loopback bool) http.Handler {
	api := http.NewServeMux()
	api.Handle("GET /api/live", stream(b.live))
	api.Handle("GET /api/stats", answer(b.stats))
	api.Handle("GET /api/signals", answer(b.list))
	api.Handle("GET /api/signals/{id}", answer(b.detail))
	api.Handle("GET /api/signals/{id}/diff", answer(b.diff))
	api.Handle("GET /api/signals/{id}/runs/{run}/transcript", answer(b.earlier))
	api.Handle("GET /api/signals/{id}/runs/{run}/live", stream(b.follow))
	api.Handle("POST /api/signals/{id}/retry", answer(b.retry))
	api.Handle("POST /api/signals/{id}/cancel", answer(b.cancel))
	api.Handle("POST /api/signals/{id}/say", answer(b.say))
	api.Handle("POST /api/pause", answer(b.setPaused(true)))
	api.Handle("POST /api/resume", answer(b.setPaused(false)))

	site := http.NewServeMux()
	site.Handle("/api/", b.keys.require(api))
	site.Handle("POST /api/session", answer(b.keys.redeem))
	site.Handle("GET /web/{file}", http.FileServerFS(web))
	site.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/index.html") })

	// On a network, a monitor may know this machine by any name.
	top, monitored := http.NewServeMux(), site
	if !loopback {
		monitored = top
	}
	monitored.Handle("GET /metrics", b.metrics)
	monitored.Handle("GET /healthz", answer(b.health))
	top.Handle("/", b.guard(site))
	return top
}

type health struct {
	Status string `json:"status"`
}

// health says whether the engine's loop turns. A pause or an outage is no reason
// to restart the daemon, so neither counts.
func (b *Board) health(r *http.Request) (health, error) {
	return health{Status: "ok"}, b.engine.View(r.Context(), func(*core.State) {})
}
