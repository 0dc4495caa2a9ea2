// Package control is the socket between a daemon and one runner. It carries
// what must not touch a disk, and prompts to look at the run's folder; all that
// must survive is in that folder, of which it knows nothing.
package control

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"sentinel/internal/socket"
)

// Handoff is what reaches a runner in memory only.
type Handoff struct {
	// Environ is the daemon's. The runner takes the model's credential from it for
	// its proxy, and passes on only what the sandbox allows.
	Environ []string `json:"environ"`
	// Secrets are to be masked.
	Secrets []string `json:"secrets"`
}

// request is the one line that a client sends. A newer daemon may adopt an
// older runner, so these names keep their meaning.
type request struct {
	Follow *Handoff `json:"follow,omitempty"`
	Cancel bool     `json:"cancel,omitempty"`
	Say    string   `json:"say,omitempty"`
}

type reply struct {
	Error string `json:"error,omitempty"`
}

// ErrAbsent means that no runner is listening.
var ErrAbsent = errors.New("the run is not live")

const (
	replyWait = 10 * time.Second
	// quietWait is the silence after which a runner is asked whether it is there.
	quietWait = 30 * time.Second
)

// Socket is the path on which one runner listens.
type Socket string

// SocketFor returns the socket of a run.
func SocketFor(stateDir, id string) (Socket, error) {
	sum := sha256.Sum256([]byte(id))
	path, err := socket.Path(stateDir, fmt.Sprintf("run-%x", sum[:8]))
	return Socket(path), err
}

// Follow hands over h, and then calls changed each time that the runner has
// written a notice. It returns when the runner ends, in whatever way, or ctx does.
// A runner that is frozen keeps no deadline, so it is killed.
func (s Socket) Follow(ctx context.Context, h Handoff, changed func()) error {
	return s.follow(ctx, h, changed, quietWait)
}

func (s Socket) follow(ctx context.Context, h Handoff, changed func(), wait time.Duration) error {
	conn, err := s.send(request{Follow: &h})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for buffer := make([]byte, 64); ; {
		_ = conn.SetReadDeadline(time.Now().Add(wait))
		switch _, err := conn.Read(buffer); {
		case err == nil:
			changed()
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return ctx.Err()
		case s.frozen(ctx, wait):
			killPeer(conn)
		}
	}
}

// Cancel tells the runner to end its run.
func (s Socket) Cancel() error { return s.ask(request{Cancel: true}) }

// Say sends a message to the runner's agent.
func (s Socket) Say(text string) error { return s.ask(request{Say: text}) }

func (s Socket) ask(r request) error {
	conn, err := s.send(r)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(replyWait))
	var answer reply
	switch err := json.NewDecoder(conn).Decode(&answer); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the runner did not answer within %s; try again", replyWait)
	case err != nil:
		return ErrAbsent
	case answer.Error != "":
		return errors.New(answer.Error)
	}
	return nil
}

func (s Socket) send(r request) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: string(s)})
	if err != nil {
		return nil, ErrAbsent
	}
	if json.NewEncoder(conn).Encode(r) != nil {
		conn.Close()
		return nil, ErrAbsent
	}
	return conn, nil
}
