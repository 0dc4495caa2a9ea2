package dashboard

import (
	"net/http"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// detail is a signal's page.
type detail struct {
	status.Story
	// Can holds the commands that would be taken now.
	Can map[string]bool `json:"can"`
}

func (b *Board) signal(r *http.Request) (*core.Signal, error) {
	sig, err := b.engine.Journal().Signal(r.PathValue("id"))
	if err == nil && sig == nil {
		err = refuse(http.StatusNotFound, "there is no signal %.80q", r.PathValue("id"))
	}
	return sig, err
}

func (b *Board) detail(r *http.Request) (detail, error) {
	sig, err := b.signal(r)
	if err != nil {
		return detail{}, err
	}
	now, about := time.Now(), core.About{Signal: sig.ID}
	// The core is asked, so that the buttons follow its rules.
	takes := func(in core.Input) bool {
		_, err := core.Decide(&core.State{Signals: map[string]*core.Signal{sig.ID: sig}}, core.Rules{}, in, now)
		return err == nil
	}
	retry := takes(core.Retry{About: about})
	story, err := b.engine.Journal().Story(sig.ID, now)
	return detail{Story: story, Can: map[string]bool{
		"retry":  retry,
		"steal":  !retry && takes(core.Retry{About: about, Steal: true}),
		"cancel": takes(core.Cancel{About: about}),
		"say":    sig.Live != nil && sig.Active(),
	}}, err
}

type change struct {
	Diff string `json:"diff"`
}

func (b *Board) diff(r *http.Request) (change, error) {
	sig, err := b.signal(r)
	if err != nil {
		return change{}, err
	}
	diff, err := b.engine.Diff(r.Context(), sig.ID)
	return change{Diff: diff}, err
}
