package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/timer"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
	"sentinel/orchestrator/status"
)

type eventsOptions struct {
	json, follow, all bool
	limit             int
	after             uint64
}

const (
	// followInterval is how often a command that follows looks for more.
	followInterval = 200 * time.Millisecond
	eventsLimit    = 100
	// pageEvents are read at a time, so that a slow reader never keeps the ledger open.
	pageEvents = 5000
)

func (a *app) eventsCommand() *cobra.Command {
	var o eventsOptions
	cmd := &cobra.Command{
		Use:   "events [SIGNAL]",
		Short: "List what has happened, oldest first",
		Long:  "List what has happened, oldest first: the last 100 events or, with --json or --after, all.\n\n" + addressHelp,
		Example: `  sentinel events 42
  sentinel events --follow
  sentinel events --json | jq 'select(.type == "run.denied")'`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeSignal,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !o.all && !o.json && !cmd.Flags().Changed("after") {
				o.limit = cmp.Or(o.limit, eventsLimit)
			}
			return a.events(cmd.Context(), o, args)
		},
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print a JSON object per line")
	limitFlags(cmd, &o.limit, &o.all, "list the last `N` events")
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing new events")
	cmd.Flags().Uint64Var(&o.after, "after", 0, "start after the event numbered `SEQ`")
	return cmd
}

func (a *app) events(ctx context.Context, o eventsOptions, args []string) error {
	dir, repo, err := a.scope(ctx)
	if err != nil {
		return err
	}
	f := feed{dir: dir, page: journal.Page{Repo: repo, After: o.after}}
	if len(args) == 1 {
		t, err := a.target(ctx, args[0])
		if err != nil {
			return err
		}
		f.page.Signal, f.page.Repo = t.ID, 0
	}
	if f.use = narrator(screen.Of(a.out), func(core.Event) bool { return false }); o.json {
		f.use = a.printLines
	}
	if o.limit > 0 {
		more, err := f.last(ctx, o.limit)
		if err != nil {
			return err
		}
		if more && !o.follow {
			a.hint("These are the last %d events; --limit N or --all lists more.", o.limit)
		}
	}
	for catchUp := o.limit == 0; ; catchUp = true {
		if catchUp {
			err = f.catchUp(ctx)
		}
		if !o.follow || err != nil && ctx.Err() == nil {
			return err
		}
		if timer.Sleep(ctx, followInterval) != nil {
			return nil
		}
	}
}

// feed hands on events as JSON lines, each once.
type feed struct {
	dir  statedir.Dir
	page journal.Page
	use  func(lines []byte) error
}

// catchUp reads to the newest event.
func (f *feed) catchUp(ctx context.Context) error {
	p, err := pulse(ctx, f.dir)
	if err != nil {
		return err
	}
	return f.upTo(ctx, p.Seq)
}

func (f *feed) upTo(ctx context.Context, seq uint64) error {
	for f.page.UpTo, f.page.Limit = seq, pageEvents; f.page.After < seq; {
		lines, err := control.Events.Call(ctx, f.dir, f.page)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if f.page.After = seq; bytes.Count(lines, []byte{'\n'}) == pageEvents {
			f.page.After = gjson.GetBytes(lines[bytes.LastIndexByte(lines[:len(lines)-1], '\n')+1:], "seq").Uint()
		}
		if err := f.use(lines); err != nil {
			return err
		}
	}
	return nil
}

// last reads only the newest n events, and reports whether there were more.
func (f *feed) last(ctx context.Context, n int) (more bool, _ error) {
	p, err := pulse(ctx, f.dir)
	if err != nil || p.Seq <= f.page.After {
		return false, err
	}
	page := f.page
	page.UpTo, page.Limit, page.Newest = p.Seq, n+1, true
	lines, err := control.Events.Call(ctx, f.dir, page)
	if err != nil {
		return false, err
	}
	if more = bytes.Count(lines, []byte{'\n'}) > n; more {
		_, lines, _ = bytes.Cut(lines, []byte{'\n'})
	}
	f.page.After = p.Seq
	return more, f.use(lines)
}

// narrator returns a function that writes events as sentences.
func narrator(s screen.Screen, skip func(core.Event) bool) func(lines []byte) error {
	return func(lines []byte) error {
		out := bufio.NewWriter(s)
		for line := range bytes.Lines(lines) {
			var entry journal.Entry
			if err := json.Unmarshal(line, &entry); err != nil {
				return err
			}
			e, err := entry.Event()
			if err != nil {
				return errors.Join(err, out.Flush())
			}
			if !skip(e) {
				m := status.MomentOf(e)
				logLine(s.To(out), e.Time, e.Signal, styleOf(m.Tone).Of(m.Text))
			}
		}
		return out.Flush()
	}
}
