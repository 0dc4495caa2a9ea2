package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// positive is a flag that takes a whole number from 1 up.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }

func (*positive) Type() string { return "int" }

func (p *positive) Set(value string) error {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n < 1 {
		return errors.New("use a whole number, 1 or more")
	}
	*p = positive(n)
	return nil
}

func speedFlag(cmd *cobra.Command, speed *int, usage string) {
	*speed = 1
	cmd.Flags().Var((*positive)(speed), "speed", usage)
}

// limitFlags adds the flags of a list that pages.
func limitFlags(cmd *cobra.Command, limit *int, all *bool, usage string) {
	cmd.Flags().VarP((*positive)(limit), "limit", "n", usage)
	cmd.Flags().BoolVar(all, "all", false, "leave nothing out")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
}

const timeForms = `"2025-06-01 14:30", 14:30, RFC 3339, or an age such as 90m or 2d`

// parseTime reads a time as sentinel prints one, or as a person would type it.
// One that names a whole second stands for that second's end, so that it takes
// in the events that were shown with it.
func parseTime(given string, now time.Time) (time.Time, error) {
	s := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(given), "ago"))
	if days, ok := strings.CutSuffix(s, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(n)), nil
		}
	}
	if age, err := time.ParseDuration(s); err == nil {
		return now.Add(-age.Abs()), nil
	}
	today := now.Format(time.DateOnly) + " "
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		for _, date := range []string{"", today} {
			t, err := time.ParseInLocation(layout, date+strings.ToUpper(s), now.Location())
			if err != nil {
				continue
			}
			if date != "" && t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
			if t.Nanosecond() == 0 && strings.Contains(layout, "05") {
				t = t.Add(time.Second - 1)
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--at is %q; use %s", given, timeForms)
}

// offer completes a flag with the values that it takes.
func offer(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
