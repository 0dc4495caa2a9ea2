package ledger

import (
	"fmt"
	"runtime/debug"
)

// Damage is the error for a file that is not as it was written.
type Damage struct {
	Path  string
	Cause string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s is damaged: %s. Move it aside, then put a backup in its place, import an export (`sentinel ledger import FILE`), "+
		"or start without one: the claims on the remote keep finished issues from running again", d.Path, d.Cause)
}

// guard turns into an error the panics and memory faults with which bbolt
// meets a damaged page.
func (l *Ledger) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = l.damage("a page cannot be read (%v)", cause)
		}
	}()
	return use()
}

func (l *Ledger) damage(format string, args ...any) error {
	return &Damage{Path: l.path, Cause: fmt.Sprintf(format, args...)}
}
