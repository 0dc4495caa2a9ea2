package dispatch

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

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
	missing = append(missing, sandbox.Check(ctx, cfg.Sandbox))
	for _, name := range Harnesses(cfg.Sentinel) {
		missing = append(missing, runner.Check(name, cfg, environ))
	}
	return errors.Join(missing...)
}

// Harnesses returns each harness that an attempt may use, once.
func Harnesses(s config.Sentinel) []config.Harness {
	names, rungs := []config.Harness{s.Agent.Harness}, s.Escalation.Ladder
	if len(rungs) == 0 {
		rungs = []config.Rung{{Harness: s.Escalation.Harness}}
	}
	for _, rung := range rungs {
		if s.Escalation.Enabled && rung.Harness != "" && !slices.Contains(names, rung.Harness) {
			names = append(names, rung.Harness)
		}
	}
	return names
}
