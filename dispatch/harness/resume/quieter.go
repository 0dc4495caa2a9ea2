package resume

import (
	"bytes"
	"io"
	"slices"
)

// maxLine is where a line that has not ended is passed on all the same.
const maxLine = 64 << 10

// quieter passes on whole lines, but for blank ones and noise.
type quieter struct {
	to    io.Writer
	noise []string
	line  []byte
}

func (q *quieter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if q.line = append(q.line, part...); !bytes.HasSuffix(part, []byte("\n")) && len(q.line) < maxLine {
			break
		}
		noisy := slices.ContainsFunc(q.noise, func(mark string) bool { return bytes.Contains(q.line, []byte(mark)) })
		if !noisy && len(bytes.TrimSpace(q.line)) > 0 {
			_, _ = q.to.Write(q.line)
		}
		q.line = q.line[:0]
	}
	return len(p), nil
}
