// Package console is what people see of a run: its pane and its log. All text
// passes through here masked and unable to drive a terminal. It knows nothing
// of where the text comes from.
package console

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"sentinel/internal/redact"
	"sentinel/internal/text"
)

// maxLogBytes caps the output that a log takes from other programs. Sentinel's
// own lines, which are few, go on past it.
const maxLogBytes = 8 << 20

// Console writes the same lines to a pane and a log.
type Console struct {
	secrets *redact.Redactor

	mu        sync.Mutex
	pane, log io.Writer
	logged    int
}

// New returns a console. Failed writes are ignored, since a lost pane or a full
// disk must not stop the work.
func New(pane, log io.Writer, secrets *redact.Redactor) *Console {
	return &Console{pane: pane, log: log, secrets: secrets}
}

// Clean makes any text fit to store or show.
func (c *Console) Clean(s string) string {
	// Masking comes last, because dropping colour codes can join a secret's parts.
	return c.secrets.String(text.Terminal(s))
}

// Statusf writes one of sentinel's own lines. Only these start at the margin, so
// an agent cannot forge one.
func (c *Console) Statusf(format string, args ...any) {
	line := time.Now().Format("15:04:05 ") + text.Line(c.Clean(fmt.Sprintf(format, args...))) + "\n"
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(c.log, line)
	_, _ = io.WriteString(c.pane, line)
}

// Output returns a writer for another program's output. Close flushes its last line.
func (c *Console) Output() io.WriteCloser { return c.secrets.Writer(output{c}) }

// output takes whole lines.
type output struct{ *Console }

func (o output) Write(p []byte) (int, error) {
	var indented strings.Builder
	for line := range strings.Lines(o.Clean(string(p))) {
		indented.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	lines := indented.String()
	o.mu.Lock()
	defer o.mu.Unlock()
	if room := maxLogBytes - o.logged; room >= len(lines) {
		_, _ = io.WriteString(o.log, lines)
	} else if room >= 0 {
		fmt.Fprintf(o.log, "%s\nOutput past %d MiB is left out of this log.\n", text.Cut(lines, room), maxLogBytes>>20)
	}
	o.logged += len(lines)
	_, _ = io.WriteString(o.pane, lines)
	return len(p), nil
}
