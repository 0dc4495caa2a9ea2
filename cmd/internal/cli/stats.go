package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/stats"
	"sentinel/orchestrator/status"
)

const maxDays = 3660

func (a *app) statsCommand() *cobra.Command {
	var asJSON bool
	days := positive(7)
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show how often the work succeeds, and what it costs",
		Long: `Show how often the work succeeds, and what it costs, over all rounds so far.

SUCCESS is of the rounds that succeeded or failed, and for a model, of its attempts.
PROOF is of the successes. MERGE is of the pull requests that are no longer open.
PER MERGE includes the cost of failures. TO PR is the median time from the label.`,
		Example: `  sentinel stats
  sentinel stats --repo api --days 30 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.stats(cmd.Context(), int(days), asJSON) },
	}
	jsonFlag(cmd, &asJSON)
	cmd.Flags().Var(&days, "days", "list the last `N` days")
	return cmd
}

func (a *app) stats(ctx context.Context, days int, asJSON bool) error {
	if days > maxDays {
		return fmt.Errorf("--days is %d; use 1 to %d", days, maxDays)
	}
	dir, repo, err := a.scope(ctx)
	if err != nil {
		return err
	}
	r, err := control.Stats.Call(ctx, dir, control.Span{Repo: repo, Days: days})
	if errors.Is(err, control.ErrNoLedger) {
		r, err = stats.Sum(nil, stats.Dates(a.now(), days)), nil
	}
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(r)
	case r.Total.Counts == stats.Counts{}:
		a.say("Nothing has run yet.")
		return nil
	}
	s := screen.Of(a.out)
	drawTotal(s, r.Total)
	drawFigures(s, "LABEL", r.Labels)
	drawFigures(s, "MODEL", r.Models)
	drawDays(s, r.Days)
	return nil
}

func drawTotal(s screen.Screen, t stats.Figures) {
	field := func(label, format string, args ...any) {
		s.Field(screen.Faint.Of(label), len("Pull requests  "), screen.Plain.Of(fmt.Sprintf(format, args...)))
	}
	field("Rounds", "%d succeeded (%d proven), %d failed, %d cancelled, %d refused", t.Succeeded, t.Proven, t.Failed, t.Cancelled, t.Refused)
	field("Rates", "success %s, proof %s, merge %s", percent(t.SuccessRate), percent(t.ProofRate), percent(t.MergeRate))
	field("Pull requests", "%d opened, %d merged, %d closed unmerged", t.PullRequests, t.Merged, t.Closed)
	if t.PullRequests > 0 {
		field("Time to PR", "%s at the median, and 9 in 10 within %s", seconds(t.MedianSeconds), seconds(t.P90Seconds))
	}
	field("Cost", "%s in %s%s", dollars(t.CostUSD), count(t.Runs, "run"), only(t.Merged > 0, ", or "+figure(t.CostPerMerge, dollars)+" per merged pull request"))
	if t.Escalated > 0 {
		field("Escalation", "rescued %d of %s (%s)", t.Rescued, count(t.Escalated, "round"), percent(t.RescueRate))
	}
}

func drawFigures(s screen.Screen, title string, all []stats.Figures) {
	var rows [][]string
	for _, f := range all {
		rows = append(rows, []string{
			f.Name, strconv.Itoa(f.Runs), percent(f.SuccessRate), percent(f.ProofRate), percent(f.MergeRate),
			fmt.Sprintf("%d/%d", f.Rescued, f.Escalated), dollars(f.CostUSD), figure(f.CostPerMerge, dollars), seconds(f.MedianSeconds),
		})
	}
	drawNumbers(s, []string{title, "RUNS", "SUCCESS", "PROOF", "MERGE", "RESCUED", "COST", "PER MERGE", "TO PR"}, rows)
}

func drawDays(s screen.Screen, days []stats.Day) {
	var rows [][]string
	for _, d := range days {
		if len(rows) > 0 || d.Counts != (stats.Counts{}) {
			rows = append(rows, []string{d.Day, strconv.Itoa(d.Runs), strconv.Itoa(d.Succeeded), strconv.Itoa(d.Failed), strconv.Itoa(d.Merged), dollars(d.CostUSD)})
		}
	}
	slices.Reverse(rows)
	drawNumbers(s, []string{"DAY (UTC)", "RUNS", "SUCCEEDED", "FAILED", "MERGED", "COST"}, rows)
}

// drawNumbers draws a table of names, each with its numbers.
func drawNumbers(s screen.Screen, titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	columns, spans := make([]screen.Column, len(titles)), make([][]screen.Span, len(rows))
	for c, title := range titles {
		columns[c] = screen.Column{Title: title, Right: c > 0, Spare: c}
		for i, row := range rows {
			spans[i] = append(spans[i], screen.Plain.Of(row[c]))
		}
	}
	columns[0].Least = 16
	s.Line()
	s.Table(columns, spans)
}

func figure(value *float64, format func(float64) string) string {
	if value == nil {
		return "-"
	}
	return format(*value)
}

func percent(rate *float64) string {
	return figure(rate, func(r float64) string { return fmt.Sprintf("%.0f%%", 100*r) })
}

func seconds(value *float64) string {
	return figure(value, func(s float64) string {
		d := time.Duration(s * float64(time.Second))
		if d < 10*time.Minute {
			return status.Duration(d)
		}
		return roughly(d)
	})
}
