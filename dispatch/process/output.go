package process

import (
	"fmt"
	"strings"
	"sync"
)

// Output keeps the beginning and the end of what is written to it, in bounded
// memory. It is safe for concurrent use.
type Output struct {
	mu               sync.Mutex
	headMax, tailMax int
	head, tail       []byte
	total            int64
}

// NewOutput returns an Output that keeps the first head and the last tail bytes.
func NewOutput(head, tail int) *Output {
	return &Output{headMax: head, tailMax: tail}
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(p))
	n := min(len(p), o.headMax-len(o.head))
	o.head = append(o.head, p[:n]...)
	o.tail = append(o.tail, last(p[n:], o.tailMax)...)
	// Sliding only at twice the size keeps the cost linear.
	if len(o.tail) > 2*o.tailMax {
		o.tail = append(o.tail[:0], last(o.tail, o.tailMax)...)
	}
	return len(p), nil
}

// String returns what was kept as valid UTF-8, with a line that says how much
// is missing from the middle.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	tail := last(o.tail, o.tailMax)
	gap := ""
	if missing := o.total - int64(len(o.head)+len(tail)); missing > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", missing)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(tail), "\uFFFD")
}

func last(b []byte, n int) []byte { return b[max(0, len(b)-n):] }
