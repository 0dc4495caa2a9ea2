package control

import (
	"encoding/json"
	"net"
	"os"
	"sync"
	"time"
)

// Handlers are a runner's answers to requests.
type Handlers struct {
	Follow func(Handoff)
	Cancel func()
	Say    func(text string) error
}

// Server is a runner's end of its socket.
type Server struct {
	listener net.Listener
	handlers Handlers

	mu        sync.Mutex
	followers map[net.Conn]struct{} // nil once closed
}

// Listen replaces whatever a dead runner left, so the caller must hold the
// run's lock.
func (s Socket) Listen(h Handlers) (*Server, error) {
	_ = os.Remove(string(s))
	listener, err := net.Listen("unix", string(s))
	if err != nil {
		return nil, err
	}
	server := &Server{listener: listener, handlers: h, followers: map[net.Conn]struct{}{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go server.serve(conn)
		}
	}()
	return server, os.Chmod(string(s), 0o600)
}

func (s *Server) serve(conn net.Conn) {
	var r request
	err := json.NewDecoder(conn).Decode(&r)
	switch {
	case err != nil:
	case r.Follow != nil:
		s.follow(conn)
		s.handlers.Follow(*r.Follow)
		s.Changed() // for notices written while nobody followed
		return
	case r.Cancel:
		s.handlers.Cancel()
	default:
		err = s.handlers.Say(r.Say)
	}
	var answer reply
	if err != nil {
		answer.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(answer)
	conn.Close()
}

func (s *Server) follow(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.followers == nil {
		conn.Close()
		return
	}
	s.followers[conn] = struct{}{}
}

// Changed wakes every follower. One that is gone or stuck is dropped; a daemon
// that still cares connects again.
func (s *Server) Changed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.followers {
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
		if _, err := conn.Write([]byte{'\n'}); err != nil {
			conn.Close()
			delete(s.followers, conn)
		}
	}
}

// Close removes the socket and lets the followers go.
func (s *Server) Close() {
	s.listener.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.followers {
		conn.Close()
	}
	s.followers = nil
}
