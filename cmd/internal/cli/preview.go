package cli

import (
	"context"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator"
	"sentinel/orchestrator/status"
)

// preview is `run --dry-run`.
func (a *app) preview(ctx context.Context, p *orchestrator.Project, shown progress) error {
	state, err := readState(ctx, p.Dir, true)
	if err != nil {
		return err
	}
	stop := shown.spin(ctx, func() string { return "polling" })
	events, err := p.Preview(ctx, state)
	if stop(); err != nil {
		return err
	}
	a.say("Dry run: nothing is stored, launched or posted. A poll now would give:")
	s, told := screen.Of(a.out), false
	for _, e := range events {
		if m := status.MomentOf(e); e.Signal != "" && !m.Routine {
			told = true
			s.Spaced("  ", screen.Bold.Of(e.Signal), styleOf(m.Tone).Of(m.Text))
		}
	}
	if !told {
		a.say("nothing new")
	}
	return nil
}
