package userhook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/hookgate/dialect"
)

// NestedVariable is set for hooks, so that one which calls the gate does not
// set off the hooks again.
const NestedVariable = "HOOKGATE_IN_HOOK"

const maxOutput = 1 << 20

// result is how a hook's process ended.
type result struct {
	code           int
	stdout, stderr string
	// err is set if the hook came to no answer of its own.
	err error
}

func (h Hook) run(ctx context.Context, payload, project, session string) result {
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", quotePaths(h.Command))
	cmd.Dir = project
	cmd.Env = append(os.Environ(), NestedVariable+"=1", "TABNINE_SESSION_ID="+session)
	for _, a := range dialect.Agents {
		cmd.Env = append(cmd.Env, a.ProjectVariable()+"="+project)
	}
	cmd.Env = append(cmd.Env, h.Env...)
	var stdout, stderr capped
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(payload), &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A job that the hook leaves in the background may keep its output open.
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	r := result{code: cmd.ProcessState.ExitCode(), stdout: stdout.text.String(), stderr: strings.TrimSpace(stderr.text.String())}
	switch {
	case r.code < 0 && ctx.Err() != nil:
		r.err = fmt.Errorf("it took longer than its timeout of %v", h.Timeout)
	case r.code < 0:
		r.err = err
	case r.code == 126, r.code == 127:
		r.err = fmt.Errorf("it could not be started: %s", r.stderr)
	case stdout.overflowed:
		r.err = errors.New("it printed more than 1 MiB")
	}
	return r
}

// quotePaths puts quotes around the variables that hold folders. Tabnine does
// the like, so hooks are written without them and would break on a space.
func quotePaths(command string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}
	var cuts []int
	for node := range syntax.Preorder(file) {
		var words []*syntax.Word
		switch node := node.(type) {
		case *syntax.CallExpr:
			words = node.Args
		case *syntax.Redirect:
			words = []*syntax.Word{node.Word}
		case *syntax.WordIter:
			words = node.Items
		}
		for _, word := range words {
			for _, part := range word.Parts {
				if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && holdsFolder(p.Param.Value) {
					cuts = append(cuts, int(p.Pos().Offset()), int(p.End().Offset()))
				}
			}
		}
	}
	slices.Sort(cuts)
	for _, at := range slices.Backward(cuts) {
		command = command[:at] + `"` + command[at:]
	}
	return command
}

func holdsFolder(variable string) bool {
	return strings.HasSuffix(variable, "_PROJECT_DIR") || variable == "extensionPath"
}

// capped keeps the start of what is written to it.
type capped struct {
	text       strings.Builder
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	room := maxOutput - c.text.Len()
	c.overflowed = c.overflowed || len(p) > room
	c.text.Write(p[:min(len(p), room)])
	return len(p), nil
}
