// Package screen lays text out for a terminal, or plainly for a pipe. Whatever
// text it is given cannot drive the terminal. It knows nothing of signals.
package screen

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"sentinel/internal/text"
)

// Style is a colour or a weight, as the terminal numbers it.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Screen is an output stream, and what it can show.
type Screen struct {
	io.Writer
	// Width and Height are 0 for anything but a terminal.
	Width, Height int
	Colour        bool
	// Redraws is set when the cursor can be moved.
	Redraws bool
}

// Of measures a stream as it is now. It honours NO_COLOR, CLICOLOR_FORCE,
// COLUMNS and TERM=dumb.
func Of(w io.Writer) Screen {
	s := Screen{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		width, height, _ := term.GetSize(int(file.Fd()))
		columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
		s.Width, s.Height, s.Redraws = cmp.Or(max(columns, 0), width, 80), cmp.Or(height, 24), os.Getenv("TERM") != "dumb"
	}
	forced := os.Getenv("CLICOLOR_FORCE")
	s.Colour = os.Getenv("NO_COLOR") == "" && (s.Redraws || forced != "" && forced != "0")
	return s
}

// Terminal reports whether a person is looking.
func (s Screen) Terminal() bool { return s.Width > 0 }

// To returns a screen of the same kind that writes elsewhere.
func (s Screen) To(w io.Writer) Screen {
	s.Writer = w
	return s
}

// Span is some text in one style.
type Span struct {
	Text  string
	Style Style
}

// Of returns a span in this style.
func (style Style) Of(text string) Span { return Span{Text: text, Style: style} }

func (s Screen) paint(style Style, safe string) string {
	if !s.Colour || style == Plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(style) + "m" + safe + "\x1b[0m"
}

// Line writes spans on one line, in one write, with a space between those that have text.
func (s Screen) Line(spans ...Span) { s.Spaced(" ", spans...) }

// Spaced is Line with another space.
func (s Screen) Spaced(space string, spans ...Span) {
	var parts []string
	for _, span := range spans {
		if safe := text.Line(span.Text); safe != "" {
			parts = append(parts, s.paint(span.Style, safe))
		}
	}
	_, _ = io.WriteString(s, strings.Join(parts, space)+"\n")
}

// Field writes a label in a column of the given width, and a text beside it.
// The text keeps its lines, and on a terminal wraps under itself.
func (s Screen) Field(label Span, width int, value Span) {
	name := text.Line(label.Text)
	margin := s.paint(label.Style, name) + strings.Repeat(" ", max(width-widthOf(name), 0))
	room := 0
	if s.Terminal() {
		room = max(s.Width-width, narrowest)
	}
	var b strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text.Terminal(value.Text), " \t\n"), "\n") {
		for _, part := range wrap(strings.ReplaceAll(line, "\t", "    "), room) {
			b.WriteString(strings.TrimRight(margin+s.paint(value.Style, part), " ") + "\n")
			margin = strings.Repeat(" ", width)
		}
	}
	_, _ = io.WriteString(s, b.String())
}
