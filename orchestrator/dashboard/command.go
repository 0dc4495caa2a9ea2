package dashboard

import (
	"net/http"
	"strings"

	"sentinel/orchestrator/core"
)

// done is the answer to a command that was carried out.
type done struct{}

func (b *Board) retry(r *http.Request) (done, error) {
	body, err := decode[struct{ Steal bool }](r)
	if err != nil {
		return done{}, err
	}
	return b.submit(r, core.Retry{About: core.About{Signal: r.PathValue("id")}, Steal: body.Steal})
}

func (b *Board) cancel(r *http.Request) (done, error) {
	return b.submit(r, core.Cancel{About: core.About{Signal: r.PathValue("id")}})
}

func (b *Board) setPaused(paused bool) func(*http.Request) (done, error) {
	return func(r *http.Request) (done, error) { return b.submit(r, core.SetPaused{Paused: paused}) }
}

func (b *Board) submit(r *http.Request, in core.Input) (done, error) {
	if err := b.engine.Submit(r.Context(), in); err != nil {
		return done{}, refusal{err, http.StatusConflict}
	}
	return done{}, nil
}

func (b *Board) say(r *http.Request) (done, error) {
	body, err := decode[struct{ Text string }](r)
	if err != nil {
		return done{}, err
	}
	sig, err := b.signal(r)
	switch {
	case err != nil:
		return done{}, err
	case strings.TrimSpace(body.Text) == "":
		return done{}, refuse(http.StatusBadRequest, "the message is empty")
	case sig.Live == nil:
		return done{}, refuse(http.StatusConflict, "%s is %s, and has no agent to hear it", sig.ID, sig.Phase)
	}
	if err := b.engine.Executor().Say(sig.Live.ID, body.Text); err != nil {
		return done{}, refusal{err, http.StatusConflict}
	}
	return done{}, nil
}
