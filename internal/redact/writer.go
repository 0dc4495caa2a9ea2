package redact

import (
	"bytes"
	"io"
	"sync"
)

const (
	// maxHeld is how much of one line is held back before part of it is passed on.
	maxHeld = 128 << 10
	// margin is what is kept on either side of such a split, so that a secret
	// across it is still seen whole.
	margin = 2 * maxKey
)

// Writer returns a writer that masks what it passes to w, however the writes
// split a secret. It passes on whole lines; Close passes on the rest and leaves
// w open. It is safe for concurrent use.
func (r *Redactor) Writer(w io.Writer) io.WriteCloser {
	return &writer{redactor: r, out: w}
}

type writer struct {
	redactor *Redactor
	out      io.Writer

	mu   sync.Mutex
	held []byte
	// sent counts the bytes of held that were passed on, and are kept as context.
	sent int
}

func (w *writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held = append(w.held, p...)
	if bytes.IndexByte(p, '\n') >= 0 {
		lines := string(w.held[:bytes.LastIndexByte(w.held, '\n')+1])
		if err := w.pass(lines, openKey(lines), 0); err != nil {
			return 0, err
		}
	}
	if len(w.held) > maxHeld {
		if err := w.pass(string(w.held), len(w.held)-margin, margin); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pass(string(w.held), len(w.held), 0)
}

// pass writes what is unsent of s[:to], where s is a start of w.held, and keeps
// the last keep bytes of it.
func (w *writer) pass(s string, to, keep int) error {
	if to <= w.sent {
		return nil
	}
	_, err := io.WriteString(w.out, mask(s, w.redactor.spans(s), w.sent, to))
	w.held = w.held[:copy(w.held, w.held[to-keep:])]
	w.sent = keep
	return err
}
