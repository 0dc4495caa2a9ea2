package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"sentinel/internal/text"
)

// signalKey is the attribute that names a log line's signal.
const signalKey = "signal"

// lineHandler writes a log for people: the time, the signal and a sentence.
type lineHandler struct {
	out   io.Writer
	attrs []slog.Attr
}

func newLineHandler(out io.Writer) slog.Handler { return lineHandler{out: out} }

func (lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return lineHandler{out: h.out, attrs: slices.Concat(h.attrs, attrs)}
}

func (h lineHandler) WithGroup(string) slog.Handler { return h }

func (h lineHandler) Handle(_ context.Context, r slog.Record) error {
	signal, message := "", r.Message
	if r.Level > slog.LevelInfo {
		message = r.Level.String() + " " + message
	}
	for _, attr := range slices.Concat(h.attrs, slices.Collect(r.Attrs)) {
		if attr.Key == signalKey {
			signal = attr.Value.String()
		} else {
			message += ": " + attr.Value.String()
		}
	}
	_, err := io.WriteString(h.out, logLine(r.Time, signal, message))
	return err
}

func logLine(at time.Time, signal, message string) string {
	if signal != "" {
		signal += "  "
	}
	return fmt.Sprintf("%s  %s%s\n", at.Local().Format(time.DateTime), signal, text.Line(message))
}
