// Package channel carries a dispatched agent's heartbeats, denials and notes
// from the gate to its runner. It knows nothing of what either does with them.
//
// A message is one datagram on a Unix socket. The package makes the system
// calls itself, because importing net would link the gate against libc and
// cost more start-up time than all of its work.
package channel

import (
	"fmt"
	"strings"
	"syscall"
)

// Kind says what a message reports.
type Kind string

const (
	// Live says that the agent's session started with the gate in place.
	Live Kind = "live"
	// Beat says that the agent made a call.
	Beat Kind = "beat"
	// Denial has the refused command or tool as its subject, and the reason as its text.
	Denial Kind = "denial"
	// Note has the note's kind as its subject.
	Note Kind = "note"
)

// The parts of a message are cut to these many bytes.
const (
	MaxSubject = 1 << 10
	MaxText    = 8 << 10
)

const (
	separator   = "\x00"
	maxDatagram = 16 << 10
)

// Message is one report. The agent can write to the socket too, so a receiver
// must not trust it.
type Message struct {
	Kind          Kind
	Subject, Text string
}

// Send delivers m to the listener at path. It gives up after ten seconds.
func Send(path string, m Message) error {
	fd, err := open(syscall.SO_SNDBUF)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	err = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &syscall.Timeval{Sec: 10})
	if err != nil {
		return fmt.Errorf("set the channel's time limit: %w", err)
	}
	datagram := []byte(string(m.Kind) + separator + fit(m.Subject, MaxSubject) + separator + fit(m.Text, MaxText))
	for {
		switch err := syscall.Sendto(fd, datagram, 0, &syscall.SockaddrUnix{Name: path}); err {
		case nil:
			return nil
		case syscall.EINTR:
		default:
			return fmt.Errorf("reach the runner at %s: %w", path, err)
		}
	}
}

// open returns a datagram socket with room for many messages in the named
// buffer. The default on macOS would not hold one.
func open(buffer int) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return 0, fmt.Errorf("open the channel: %w", err)
	}
	syscall.CloseOnExec(fd)
	if err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, buffer, 16*maxDatagram); err != nil {
		syscall.Close(fd)
		return 0, fmt.Errorf("size the channel: %w", err)
	}
	return fd, nil
}

// fit makes s valid text of at most limit bytes.
func fit(s string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), limit)], separator, ""), "")
}

func decode(datagram string) (Message, bool) {
	kind, rest, _ := strings.Cut(datagram, separator)
	subject, text, complete := strings.Cut(rest, separator)
	switch kind := Kind(kind); kind {
	case Live, Beat, Denial, Note:
		return Message{kind, fit(subject, MaxSubject), fit(text, MaxText)}, complete
	}
	return Message{}, false
}
