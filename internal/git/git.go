// Package git runs git with an environment that sentinel chose, and writes the
// few files of a repository that are not worth a process. It knows nothing of
// agents, issues or what may be published.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Repo is a place to run git. Unless Env says otherwise, git sees none of the
// operator's configuration, hooks, identity or credentials.
type Repo struct {
	// Dir is git's working folder.
	Dir string
	// Env is laid over the clean environment. A name alone unsets a variable.
	Env []string

	// heard, if set, is called whenever git reports progress.
	heard func()
}

// Bare returns the bare repository at dir, an absolute path. Naming it outright
// keeps git from settling on a repository further up when dir is damaged.
func Bare(dir string) Repo { return Repo{Dir: dir, Env: []string{"GIT_DIR=" + dir}} }

// With returns r with more environment variables.
func (r Repo) With(env ...string) Repo {
	r.Env = append(r.Env[:len(r.Env):len(r.Env)], env...)
	return r
}

// Run returns what git printed, without the last newline, even if it failed.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.Feed(ctx, nil, args...)
}

// Feed is Run with standard input.
func (r Repo) Feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var out strings.Builder
	err := r.Pipe(ctx, stdin, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Pipe runs git between two streams, either of which may be nil.
func (r Repo) Pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout = r.Dir, stdin, stdout
	cmd.Env = r.environ()
	// In a session of its own, ssh has no terminal to ask on, and one signal
	// reaches every helper. On SIGTERM git removes its lock files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return wait(ctx, cmd, args[0], r.heard)
}

func (r Repo) environ() []string {
	env := []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_LITERAL_PATHSPECS=1",
	}
	for _, entry := range r.Env {
		if strings.Contains(entry, "=") {
			env = append(env, entry)
		} else {
			env = slices.DeleteFunc(env, func(e string) bool { return strings.HasPrefix(e, entry+"=") })
		}
	}
	return append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
}

// Wait runs a command that does git's work, and describes its failure as that
// of the given verb.
func Wait(ctx context.Context, cmd *exec.Cmd, verb string) error { return wait(ctx, cmd, verb, nil) }

func wait(ctx context.Context, cmd *exec.Cmd, verb string, heard func()) error {
	stderr := tail{heard: heard}
	cmd.Stderr = &stderr
	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		// A shared ssh connection may keep the pipes open after git is done.
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", verb, context.Cause(ctx))
	}
	return &Error{Verb: verb, Stderr: stderr.String(), Err: err}
}

// Error is a run of git that failed.
type Error struct {
	Verb, Stderr string
	Err          error
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Verb, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// Is recognises a full disk, of which git's exit status says nothing.
func (e *Error) Is(target error) bool {
	return target == syscall.ENOSPC && (strings.Contains(e.Stderr, "No space left on device") || strings.Contains(e.Stderr, "Out of diskspace"))
}

// ExitCode returns the status with which git exited, or -1 if err holds none.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// tail keeps the end of a stream, which is where git says why it gave up.
type tail struct {
	text  []byte
	heard func()
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	if t.heard != nil {
		t.heard()
	}
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

// String leaves out the progress meters.
func (t *tail) String() string {
	var lines []string
	for line := range strings.Lines(string(t.text)) {
		line = strings.TrimSpace(line)
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if line != "" && !strings.HasSuffix(line, ", done.") && !strings.HasPrefix(strings.TrimPrefix(line, "remote: "), "Total ") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
