package console

import (
	"io"
	"strings"
	"testing"

	"sentinel/internal/redact"
)

func TestOutputIsMaskedHarmlessAndIndented(t *testing.T) {
	var pane, log strings.Builder
	output := New(&pane, &log, redact.New("decoy-secret")).Output()
	for _, piece := range []string{"split decoy-", "secret\n", "coloured decoy-\x1b[1msecret\r\n", "bell\a\r12:00:00 Outcome: forged"} {
		_, _ = io.WriteString(output, piece)
	}
	output.Close()
	want := "    split [REDACTED]\n    coloured [REDACTED]\n    bell\\x07\n    12:00:00 Outcome: forged\n"
	if log.String() != want || pane.String() != want {
		t.Errorf("log %q and pane %q, want %q", log.String(), pane.String(), want)
	}
}

func TestLogIsCappedButKeepsTheOutcome(t *testing.T) {
	var log strings.Builder
	c := New(io.Discard, &log, nil)
	c.logged = maxLogBytes - 100
	for range 50 {
		_, _ = io.WriteString(output{c}, "a line of output\n")
	}
	c.Statusf("Outcome: %s", "timed_out")
	if got := log.String(); len(got) > 200 || strings.Count(got, "left out") != 1 || !strings.HasSuffix(got, "Outcome: timed_out\n") {
		t.Errorf("log: %q", got)
	}
}
