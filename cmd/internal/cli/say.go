package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
)

func (a *app) sayCommand() *cobra.Command {
	return a.onSignal(&cobra.Command{
		Use:     `say SIGNAL "TEXT"`,
		Short:   "Send a running agent a message",
		Long:    "Send a running agent a message.",
		Example: `  sentinel say 42 "The bug is in parse.go"`,
		Args:    cobra.MinimumNArgs(2),
	}, func(ctx context.Context, t target, words []string) error {
		run, err := t.liveRun()
		if err != nil {
			return err
		}
		if _, err := control.Say.Call(ctx, t.dir, control.Message{Run: run, Text: strings.Join(words, " ")}); err != nil {
			return err
		}
		a.say("Sent to %s.", t.ID)
		return nil
	})
}
