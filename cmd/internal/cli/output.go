package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator/status"
)

func jsonFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "json", false, "print JSON")
}

// printJSON writes a value on one line.
func (a *app) printJSON(v any) error { return json.NewEncoder(screen.JSON(a.out)).Encode(v) }

// printLines writes what is JSON already.
func (a *app) printLines(data []byte) error {
	_, err := screen.JSON(a.out).Write(data)
	return err
}

// keyboard returns standard input if a person is there to answer, and otherwise nil.
func (a *app) keyboard() io.Reader {
	if in, ok := a.in.(*os.File); ok && term.IsTerminal(int(in.Fd())) && screen.Of(a.out).Terminal() {
		return in
	}
	return nil
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		screen.Of(a.err).Line(screen.Yellow.Of("warning:"), screen.Plain.Of(warning))
	}
}

// hint tells a person something that is no part of the output.
func (a *app) hint(format string, args ...any) {
	screen.Of(a.err).Line(screen.Faint.Of(fmt.Sprintf(format, args...)))
}

func styleOf(tone status.Tone) screen.Style {
	switch tone {
	case status.Good:
		return screen.Green
	case status.Bad:
		return screen.Red
	case status.Caution:
		return screen.Yellow
	case status.Busy:
		return screen.Cyan
	}
	return screen.Plain
}

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// roughly gives a length of time in one unit.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// say writes one line of output.
func (a *app) say(format string, args ...any) {
	screen.Of(a.out).Line(screen.Plain.Of(fmt.Sprintf(format, args...)))
}

func only(holds bool, s string) string {
	if holds {
		return s
	}
	return ""
}

// listed joins the parts that say something.
func listed(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
