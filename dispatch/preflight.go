package dispatch

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"sentinel/dispatch/runner"
	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
)

// Preflight names everything that runs would lack on this machine, one to a
// line, and how to get it.
func Preflight(ctx context.Context, cfg config.Config, environ []string) error {
	var missing []error
	for _, program := range []string{"git", "tmux"} {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, fmt.Errorf("%s is not on PATH; install it with: sudo apt install %[1]s (on macOS: brew install %[1]s)", program))
		}
	}
	first, later := cfg.Sentinel.Agent.Harness, cfg.Sentinel.Escalation
	missing = append(missing, sandbox.Check(ctx, cfg.Sandbox), runner.Check(first, cfg, environ))
	if later.Enabled && later.Harness != "" && later.Harness != first {
		missing = append(missing, runner.Check(later.Harness, cfg, environ))
	}
	return errors.Join(missing...)
}
