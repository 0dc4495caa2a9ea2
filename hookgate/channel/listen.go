package channel

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

// maxDrain keeps a sender that never stops from holding up Close. It is more
// than a socket's queue holds.
const maxDrain = 4096

type listener struct {
	file    *os.File
	conn    syscall.RawConn
	deliver func(Message)
	buffer  []byte
	done    chan struct{}
	closing sync.Once
}

// Listen creates the socket at path, in place of any stale one, and calls
// deliver for each well-formed message, one at a time and in order. Close
// returns once all that was sent before it has been delivered.
func Listen(path string, deliver func(Message)) (io.Closer, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	fd, err := open(syscall.SO_RCVBUF)
	if err != nil {
		return nil, err
	}
	err = errors.Join(syscall.Bind(fd, &syscall.SockaddrUnix{Name: path}), syscall.SetNonblock(fd, true))
	l := &listener{file: os.NewFile(uintptr(fd), path), deliver: deliver, buffer: make([]byte, maxDatagram), done: make(chan struct{})}
	if err == nil {
		l.conn, err = l.file.SyscallConn()
	}
	if err != nil {
		l.file.Close()
		return nil, fmt.Errorf("listen at %s: %w", path, err)
	}
	go func() {
		defer close(l.done)
		for l.conn.Read(l.receive) == nil {
			continue
		}
	}()
	return l, nil
}

// receive takes one datagram, and reports whether there was one.
func (l *listener) receive(fd uintptr) bool {
	n, err := syscall.Read(int(fd), l.buffer)
	if err != nil {
		return false
	}
	if m, ok := decode(string(l.buffer[:n])); ok {
		l.deliver(m)
	}
	return true
}

func (l *listener) Close() (err error) {
	l.closing.Do(func() {
		stopped := l.file.SetReadDeadline(time.Now())
		<-l.done
		drained := l.conn.Control(func(fd uintptr) {
			for range maxDrain {
				if !l.receive(fd) {
					return
				}
			}
		})
		err = errors.Join(stopped, drained, l.file.Close(), os.RemoveAll(l.file.Name()))
	})
	return err
}
