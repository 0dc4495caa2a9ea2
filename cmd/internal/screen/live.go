package screen

import (
	"io"
	"strings"
	"sync"

	"sentinel/internal/text"
)

const (
	clearLine  = "\r\x1b[K"
	clearBelow = "\x1b[J"
	home       = "\x1b[H"
	// A full screen has its own buffer, no cursor and no wrapping.
	enterFull = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leaveFull = "\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Progress keeps a line that changes below whatever is written through it. Where
// the cursor cannot be moved, it only passes writes on.
type Progress struct {
	screen Screen

	mu    sync.Mutex
	line  string
	turns int
}

// Progress starts with no line.
func (s Screen) Progress() *Progress { return &Progress{screen: s} }

// Write takes whole lines.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.line == "" {
		return p.screen.Write(lines)
	}
	_, err := io.WriteString(p.screen, clearLine+string(lines)+p.line)
	return len(lines), err
}

// Show replaces the line and turns its spinner or, with no text, removes it.
func (p *Progress) Show(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.screen.Redraws || doing == "" && p.line == "" {
		return
	}
	if p.line = ""; doing != "" {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		p.turns++
		p.line = p.screen.paint(Cyan, string(spinner[p.turns%len(spinner)])) + " " + truncate(text.Line(doing), p.screen.Width-3)
	}
	_, _ = io.WriteString(p.screen, clearLine+p.line)
}

// Full takes over the whole terminal, and returns what gives it back.
func (s Screen) Full() (leave func()) {
	_, _ = io.WriteString(s, enterFull)
	return func() { _, _ = io.WriteString(s, leaveFull) }
}

// Frame replaces a full screen with as many of a drawing's lines as fit.
func (s Screen) Frame(draw func(Screen)) {
	var drawing strings.Builder
	draw(s.To(&drawing))
	lines := strings.Split(strings.TrimSuffix(drawing.String(), "\n"), "\n")
	if len(lines) > s.Height {
		lines = append(lines[:s.Height-1], s.paint(Faint, "…"))
	}
	// Clearing comes before the text, since after a full line it takes the last character.
	_, _ = io.WriteString(s, home+clearLine+strings.Join(lines, "\n"+clearLine))
	if len(lines) < s.Height {
		_, _ = io.WriteString(s, "\n"+clearBelow)
	}
}
