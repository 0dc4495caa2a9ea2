package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"sentinel/internal/text"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/status"
)

type statusOptions struct {
	json, all bool
}

// How many finished signals are listed without --all. Open ones always are.
const (
	tableLimit = 20
	jsonLimit  = 2500
)

func (a *app) statusCommand() *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is running, waiting and finished",
		Example: `  sentinel status
  sentinel status --json | jq '.signals[] | select(.state == "failed")'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.status(cmd.Context(), o) },
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&o.all, "all", false, fmt.Sprintf("list every finished signal, not the newest %d (%d with --json)", tableLimit, jsonLimit))
	return cmd
}

func (a *app) status(ctx context.Context, o statusOptions) error {
	dir, err := stateDir(ctx)
	if err != nil {
		return err
	}
	limit := tableLimit
	if o.all {
		limit = -1
	} else if o.json {
		limit = jsonLimit
	}
	snap, err := snapshot(ctx, dir, limit)
	if err != nil {
		return err
	}
	s := status.Of(snap.State, a.now())
	if o.json {
		return json.NewEncoder(a.out).Encode(struct {
			Daemon *control.Daemon `json:"daemon"`
			status.Status
			More bool `json:"more"`
		}{snap.Daemon, s, snap.More})
	}
	a.printHeading(snap.Daemon, s)
	if len(s.Signals) == 0 {
		fmt.Fprintln(a.out, "\nNo signals yet. Label an issue, or try `sentinel kickoff \"TASK\"`.")
		return nil
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSIGNAL\tSTATE\tATTEMPT\tCOST\tTITLE\tRESULT")
	for _, sig := range s.Signals {
		fmt.Fprintln(table, statusRow(sig))
	}
	if snap.More {
		fmt.Fprintln(table, "\nOlder signals are left out; --all lists them.")
	}
	return table.Flush()
}

func (a *app) printHeading(daemon *control.Daemon, s status.Status) {
	state := "not running"
	if daemon != nil {
		state = fmt.Sprintf("running (pid %d)", daemon.PID)
	}
	fmt.Fprintf(a.out, "%s: %s. Last 24 hours: %d runs, $%.2f.\n", text.Line(cmp.Or(strings.Join(s.Repos, ", "), "sentinel")), state, s.Runs, s.CostUSD)
	for _, p := range s.Problems {
		fmt.Fprintf(a.out, "%s%s%s: %s\n", strings.ToUpper(p.Kind), when(" since ", p.Since), when(" until ", p.Until), text.Line(p.Reason))
	}
}

func when(word string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return word + t.Local().Format(time.DateTime)
}

func statusRow(s status.Signal) string {
	attempt, cost := "-", 0.0
	for _, a := range s.Attempts {
		attempt, cost = fmt.Sprintf("%d %s", a.Number, a.Model), cost+a.CostUSD
	}
	where := s.Branch
	if s.PullRequest != nil {
		where = *s.PullRequest
	}
	result := strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", s.Evidence, where, s.Reason)), " ")
	title := text.Line(s.Title)
	if len(title) > 40 {
		title = text.Cut(title, 39) + "…"
	}
	return fmt.Sprintf("%s\t%s\t%s\t$%.2f\t%s\t%s", s.ID, s.State, text.Line(attempt), cost, title, text.Line(result))
}
