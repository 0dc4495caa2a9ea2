package cli

import (
	"cmp"
	"context"
	"errors"

	"sentinel/orchestrator"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/statedir"
)

var errStopped = errors.New("sentinel was stopped; the next run or kickoff takes the work up")

// host runs an engine inside a kickoff, for as long as no other process does.
type host struct {
	project *orchestrator.Project
	options orchestrator.Options
	stop    context.CancelFunc
	ended   chan error
}

// ensure returns once some engine answers.
func (h *host) ensure(ctx context.Context) (control.Pulse, error) {
	for {
		p, err := pulse(ctx, h.project.Dir)
		if err != nil || p.Daemon != nil {
			return p, err
		}
		if h.stop != nil {
			return p, cmp.Or(h.close(), errStopped)
		}
		err = h.start(ctx)
		if _, taken := errors.AsType[*statedir.Taken](err); err != nil && !taken {
			return p, err
		}
	}
}

func (h *host) start(ctx context.Context) error {
	engine, err := orchestrator.Open(ctx, h.project, h.options)
	if err != nil {
		return err
	}
	// Ctrl-C must leave the engine up for long enough to stop the agent.
	ctx, h.stop = context.WithCancel(context.WithoutCancel(ctx))
	h.ended = make(chan error, 1)
	go func() {
		h.ended <- errors.Join(engine.Run(ctx, control.Serve(engine, nil)), engine.Close())
		close(h.ended)
	}()
	return nil
}

func (h *host) close() error {
	if h.stop == nil {
		return nil
	}
	h.stop()
	return <-h.ended
}
