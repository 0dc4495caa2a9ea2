package screen

import (
	"io"
	"strings"

	"sentinel/internal/text"
)

// Column describes one column of a table.
type Column struct {
	Title string
	// Right aligns numbers.
	Right bool
	// Shrinks lets its texts be cut.
	Shrinks bool
	// Spare columns are dropped when cutting is not enough, the highest first.
	Spare int
}

const gap = 2

// Table writes rows under a heading: aligned and within the width on a
// terminal, and whole, with tabs between, anywhere else.
func (s Screen) Table(columns []Column, rows [][]Span) {
	heading := make([]Span, len(columns))
	for i, c := range columns {
		heading[i] = Faint.Of(c.Title)
	}
	rows = append([][]Span{heading}, rows...)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i].Text = text.Line(row[i].Text)
			widths[i] = max(widths[i], widthOf(row[i].Text))
		}
	}
	separator := "\t"
	if s.Terminal() {
		separator = strings.Repeat(" ", gap)
		fit(columns, widths, s.Width)
	}
	var b strings.Builder
	for _, row := range rows {
		var line []string
		for i, cell := range row {
			if !s.Terminal() {
				line = append(line, s.paint(cell.Style, cell.Text))
			} else if widths[i] > 0 {
				line = append(line, s.align(cell, widths[i], columns[i].Right))
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(line, separator), " ") + "\n")
	}
	_, _ = io.WriteString(s, b.String())
}

func (s Screen) align(cell Span, width int, right bool) string {
	cut := truncate(cell.Text, width)
	padding := strings.Repeat(" ", width-widthOf(cut))
	if right {
		return padding + s.paint(cell.Style, cut)
	}
	return s.paint(cell.Style, cut) + padding
}

// fit narrows the widths, and sets to 0 those of the columns that it drops.
func fit(columns []Column, widths []int, room int) {
	needed := func(limit int) int {
		total := -gap
		for i, width := range widths {
			if columns[i].Shrinks {
				width = min(width, limit)
			}
			if width > 0 {
				total += width + gap
			}
		}
		return total
	}
	for needed(narrowest) > room {
		drop, rank := -1, 0
		for i, c := range columns {
			if widths[i] > 0 && c.Spare > rank {
				drop, rank = i, c.Spare
			}
		}
		if drop < 0 {
			break
		}
		widths[drop] = 0
	}
	limit := room
	for limit > 1 && needed(limit) > room {
		limit--
	}
	for i, c := range columns {
		if c.Shrinks {
			widths[i] = min(widths[i], limit)
		}
	}
}
