// Package stack gives the main goroutine, at one go, the stack that the gate
// will need. Left alone, the runtime doubles it several times from deep inside
// the parsers, and pages in the program's tables for every frame each time:
// about a twentieth of a whole hook call.
//
// It must import nothing, so that it is initialised before those parsers are.
package stack

// never stays false. It keeps the compiler from dropping the frame.
var never bool

func init() { grow(0) }

//go:noinline
func grow(i int) byte {
	if never {
		var room [24 << 10]byte
		return room[i]
	}
	return 0
}
