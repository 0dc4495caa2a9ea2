// Package sandbox confines everything that runs a repository's code: with
// bubblewrap, with the user's wrapper, or not at all. It owns what such a command
// can see: files, environment and build caches. It knows nothing of what the
// command is for, beyond its Role.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"sentinel/internal/config"
	"sentinel/internal/environ"
)

// Role says whose code a command runs. Each role has a HOME, a temporary folder
// and build caches of its own, which last from one command to the next.
type Role string

const (
	// Agent is the agent and the setup before it.
	Agent Role = "agent"
	// Verify is a check of the agent's commit.
	Verify Role = "verify"
	// Base is a check of the unchanged base. Only its caches are shared.
	Base Role = "base"
	// Git is sentinel's own git in a clone that the agent has touched. It gets only
	// what git needs, so it starts fastest.
	Git Role = "git"
)

// Options describe one run's sandbox. All paths are absolute.
type Options struct {
	Config config.Sandbox
	// Env is the result of Environ.
	Env []string
	// Dir is scratch space, in which each role gets a folder.
	Dir string
	// CacheDir holds the shared build caches, in build/. Empty means none are shared.
	CacheDir string
	// Objects, if set, is the folder that clones borrow from. Every role reads it.
	Objects string
	// Read is shown read-only to every role but Git, and Write is writable for Agent
	// alone. A path is shown from the first command at which it exists.
	Read, Write []string
	// Hide stays out of sight wherever it lies, but for what is named inside it.
	Hide []string
}

// confiner is one way of running a command: bubblewrap, a wrapper, or none.
type confiner interface {
	// furnish prepares a new room.
	furnish(*room) error
	command(ctx context.Context, r *room, g grant, argv []string) (*exec.Cmd, error)
}

// grant is what one command gets besides the system, the toolchains and its room.
type grant struct {
	dir         string
	read, write []string
}

// Sandbox makes the commands of one run. It is safe for concurrent use.
type Sandbox struct {
	options  Options
	confiner confiner

	mu    sync.Mutex
	rooms map[Role]*room
}

// New prepares a sandbox. Check tells beforehand whether it can work.
func New(o Options) (*Sandbox, error) {
	env := environ.Parse(o.Env)
	env["PATH"] = cmp.Or(env["PATH"], "/usr/local/bin:/usr/bin:/bin")
	err := checkSettings(o.Config, env["HOME"])
	if err != nil {
		return nil, err
	}
	o.Hide = slices.DeleteFunc(slices.Clone(o.Hide), func(path string) bool { return path == "" })
	for _, path := range slices.Concat([]string{o.Dir}, o.Read, o.Write, o.Hide, o.Config.Read, o.Config.Write) {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("sandbox: %q is not an absolute path", path)
		}
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("the sandbox's scratch folder: %w", err)
	}
	s := &Sandbox{options: o, rooms: map[Role]*room{}}
	if o.Config.Command == "" {
		s.confiner, err = newBubblewrap(o, env)
	} else {
		s.confiner, err = newWrapper(o, env)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Command returns a command that runs argv in dir, which is writable and must be
// a folder that confined code cannot replace: the top of a clone, not a folder
// within it. Callers may append to its Env. It ends as process.Command does. A
// fault in preparing it is returned by Start.
func (s *Sandbox) Command(ctx context.Context, role Role, dir string, argv ...string) *exec.Cmd {
	cmd, err := s.command(ctx, role, dir, argv)
	if err != nil {
		cmd = exec.CommandContext(ctx, "sandbox")
		cmd.Err = fmt.Errorf("sandbox: %w", err)
	}
	cmd.Dir = dir
	return cmd
}

func (s *Sandbox) command(ctx context.Context, role Role, dir string, argv []string) (*exec.Cmd, error) {
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	if !filepath.IsAbs(dir) {
		return nil, fmt.Errorf("the working folder %q is not an absolute path", dir)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.room(role)
	if err != nil {
		return nil, err
	}
	return s.confiner.command(ctx, r, s.options.grant(role, dir), argv)
}

func (o Options) grant(role Role, dir string) grant {
	g := grant{dir: dir, read: slices.Clone(o.Config.Read), write: append([]string{dir}, o.Config.Write...)}
	if o.Objects != "" {
		g.read = append(g.read, o.Objects)
	}
	if role != Git {
		g.read = append(g.read, o.Read...)
	}
	if role == Agent {
		g.write = append(g.write, o.Write...)
	}
	return g
}

func (s *Sandbox) room(role Role) (*room, error) {
	if r := s.rooms[role]; r != nil {
		return r, nil
	}
	r := &room{role: role}
	if err := s.confiner.furnish(r); err != nil {
		return nil, errors.Join(err, r.remove())
	}
	s.rooms[role] = r
	return r, nil
}

// Finish drops all that a role has left outside its working folders, so that its
// next command starts afresh. Base's caches first become the shared ones. None of
// the role's commands may be running.
func (s *Sandbox) Finish(role Role) error {
	s.mu.Lock()
	r := s.rooms[role]
	delete(s.rooms, role)
	s.mu.Unlock()
	if r == nil {
		return nil
	}
	var err error
	if role == Base && r.cache != nil {
		err = r.cache.Publish()
	}
	return errors.Join(err, r.remove())
}

// Close finishes every role.
func (s *Sandbox) Close() error {
	return errors.Join(s.Finish(Base), s.Finish(Verify), s.Finish(Agent), s.Finish(Git))
}
