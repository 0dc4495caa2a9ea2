package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"
	"time"
)

// missedAnswers is how many times in a row a runner must fail to answer. More
// than one, since the whole machine may have stood still.
const missedAnswers = 3

// frozen reports whether a runner that is listening answers nothing, like one
// that was stopped by a signal. Any answer will do, also a refusal.
func (s Socket) frozen(ctx context.Context, wait time.Duration) bool {
	for range missedAnswers {
		conn, err := s.send(request{})
		if err != nil {
			return false
		}
		_ = conn.SetDeadline(time.Now().Add(wait))
		release := context.AfterFunc(ctx, func() { conn.Close() })
		err = json.NewDecoder(conn).Decode(new(reply))
		release()
		conn.Close()
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return false
		}
	}
	return true
}

// killPeer ends the process at the other end. The open connection shows that its
// id has not passed to another.
func killPeer(conn *net.UnixConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			// The id is zero for a process in a namespace out of sight.
			if pid, err := peer(int(fd)); err == nil && pid > 0 {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		})
	}
}
