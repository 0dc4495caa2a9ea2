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
	// Least, unless 0, lets its texts be cut, and is the width that it should keep.
	Least int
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
	// at returns a column's width when it may have this much more than its least.
	at := func(i, more int) int {
		if columns[i].Least == 0 {
			return widths[i]
		}
		return min(widths[i], max(columns[i].Least+more, 1))
	}
	fits := func(more int) bool {
		total := -gap
		for i := range widths {
			if widths[i] > 0 {
				total += at(i, more) + gap
			}
		}
		return total <= room
	}
	for !fits(0) {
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
	more := room
	for more > -room && !fits(more) {
		more--
	}
	for i := range widths {
		widths[i] = at(i, more)
	}
}
