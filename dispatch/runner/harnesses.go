package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/harness/claude"
	"sentinel/dispatch/harness/command"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
)

var harnesses = map[config.Harness]harness.Harness{
	config.Claude:  claude.Harness,
	config.Command: command.Harness,
}

// program is a harness with all that it needs found on this machine.
type program struct {
	harness.Harness
	argv []string
	// read must be visible in the sandbox.
	read       []string
	credential modelproxy.Credential
}

// Check names whatever a harness lacks here, and how to get it.
func Check(name config.Harness, cfg config.Config, environ []string) error {
	_, err := findProgram(name, cfg.Sentinel.Agent.Command, environ)
	return err
}

func findProgram(name config.Harness, configured []string, environ []string) (p program, err error) {
	var known bool
	if p.Harness, known = harnesses[name]; !known {
		return p, fmt.Errorf("this sentinel has no harness %q; use claude or command", name)
	}
	if p.argv = slices.Clone(p.Argv(configured)); len(p.argv) == 0 {
		return p, fmt.Errorf("the %s harness has nothing to run; set sentinel.default_agent.command", name)
	}
	// A relative path names a file of the repository, which only a workspace has.
	if first := p.argv[0]; !inRepository(first) {
		if p.argv[0], p.read, err = sandbox.Program(first); err != nil {
			err = fmt.Errorf("the agent's program: %w (%s)", err, p.Install)
		}
	}
	p.read = append(p.read, sandbox.Files(p.argv[1:])...)
	if p.Proxied {
		var missing error
		p.credential, missing = modelproxy.FromEnv(environ)
		err = errors.Join(err, missing)
	}
	return p, err
}

func inRepository(program string) bool {
	return !filepath.IsAbs(program) && strings.Contains(program, "/")
}
