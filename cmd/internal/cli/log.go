package cli

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// The attributes of an event in the log.
const (
	signalKey = "signal"
	eventKey  = "event"
	seqKey    = "seq"
	toneKey   = "tone"
)

// logEvents returns the function that logs each event but for bookkeeping.
func logEvents(log *slog.Logger) func(core.Event) {
	return func(e core.Event) {
		if m := status.MomentOf(e); !m.Routine {
			attrs := []slog.Attr{slog.String(eventKey, m.Type), slog.Uint64(seqKey, m.Seq), slog.String(signalKey, e.Signal), slog.String(toneKey, string(m.Tone))}
			log.LogAttrs(context.Background(), slog.LevelInfo, m.Text, slices.DeleteFunc(attrs, func(a slog.Attr) bool { return a.Value.String() == "" })...)
		}
	}
}

func jsonLog(out io.Writer) *slog.Logger { return slog.New(slog.NewJSONHandler(screen.JSON(out), nil)) }

func textLog(s screen.Screen) *slog.Logger { return slog.New(lineHandler{screen: s}) }

// lineHandler writes a log for people: the time, the signal and a sentence.
type lineHandler struct {
	screen screen.Screen
	attrs  []slog.Attr
}

func (lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return lineHandler{screen: h.screen, attrs: slices.Concat(h.attrs, attrs)}
}

func (h lineHandler) WithGroup(string) slog.Handler { return h }

func (h lineHandler) Handle(_ context.Context, r slog.Record) error {
	signal, message := "", screen.Plain.Of(r.Message)
	switch {
	case r.Level >= slog.LevelError:
		message = screen.Red.Of("error: " + r.Message)
	case r.Level >= slog.LevelWarn:
		message = screen.Yellow.Of("warning: " + r.Message)
	}
	for _, attr := range slices.Concat(h.attrs, slices.Collect(r.Attrs)) {
		switch value := attr.Value.String(); attr.Key {
		case signalKey:
			signal = value
		case toneKey:
			message.Style = styleOf(status.Tone(value))
		case eventKey, seqKey:
		default:
			message.Text += ": " + value
		}
	}
	logLine(h.screen, r.Time, signal, message)
	return nil
}

func logLine(s screen.Screen, at time.Time, signal string, message screen.Span) {
	s.Spaced("  ", screen.Faint.Of(localTime(at)), screen.Bold.Of(signal), message)
}
