package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
	"sentinel/orchestrator/status"
)

type eventsOptions struct {
	json, follow bool
	after        uint64
}

// followInterval is how often a command that follows looks for more.
const followInterval = 200 * time.Millisecond

func (a *app) eventsCommand() *cobra.Command {
	var o eventsOptions
	cmd := &cobra.Command{
		Use:   "events [SIGNAL]",
		Short: "List what has happened, oldest first",
		Long:  "List what has happened, oldest first.\n\n" + addressHelp,
		Example: `  sentinel events 42
  sentinel events --json --follow`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.events(cmd.Context(), o, args) },
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print a JSON object per line")
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing new events")
	cmd.Flags().Uint64Var(&o.after, "after", 0, "start after the event numbered `SEQ`")
	return cmd
}

func (a *app) events(ctx context.Context, o eventsOptions, args []string) error {
	dir, err := stateDir(ctx)
	if err != nil {
		return err
	}
	page := control.Page{After: o.after}
	if len(args) == 1 {
		sig, err := find(ctx, dir, args[0])
		if err != nil {
			return err
		}
		page.Signal = sig.ID
	}
	out := bufio.NewWriter(a.out)
	show := a.tell(out, func(core.Event) bool { return false })
	if o.json {
		show = func(entry journal.Entry) error { return json.NewEncoder(out).Encode(entry) }
	}
	for {
		page.After, err = eachEvent(ctx, dir, page, show)
		if err := errors.Join(err, out.Flush()); ctx.Err() == nil && err != nil && !errors.Is(err, control.ErrNoLedger) {
			return err
		}
		if !o.follow || wait(ctx, followInterval) != nil {
			return nil
		}
	}
}

// eachEvent reads in pages, so that a slow reader never keeps the ledger open.
// It returns the number of the last event.
func eachEvent(ctx context.Context, dir statedir.Dir, page control.Page, use func(journal.Entry) error) (uint64, error) {
	for page.Limit = 5000; ; {
		entries, err := control.Events.Call(ctx, dir, page)
		if err != nil {
			return page.After, err
		}
		for _, entry := range entries {
			if err := use(entry); err != nil {
				return page.After, err
			}
			page.After = entry.Seq
		}
		if len(entries) < page.Limit {
			return page.After, nil
		}
	}
}

// tell returns a function that writes events as sentences.
func (a *app) tell(out io.Writer, skip func(core.Event) bool) func(journal.Entry) error {
	return func(entry journal.Entry) error {
		e, err := entry.Event()
		if err != nil || skip(e) {
			return err
		}
		_, err = io.WriteString(out, logLine(e.Time, e.Signal, status.Narrate(e)))
		return err
	}
}
