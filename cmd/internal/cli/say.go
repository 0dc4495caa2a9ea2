package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/dispatch"
)

func (a *app) sayCommand() *cobra.Command {
	return &cobra.Command{
		Use:     `say SIGNAL "TEXT"`,
		Short:   "Send a running agent a message",
		Long:    "Send a running agent a message.\n\n" + addressHelp,
		Example: `  sentinel say 42 "The bug is in parse.go"`,
		Args:    cobra.MinimumNArgs(2),
		RunE: onSignal(func(_ context.Context, t target, words []string) error {
			return t.reach(func(pool *dispatch.Pool, run string) error { return pool.Say(run, strings.Join(words, " ")) })
		}),
	}
}
