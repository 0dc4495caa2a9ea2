package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/harness/claude"
	"sentinel/dispatch/harness/codex"
	"sentinel/dispatch/harness/command"
	"sentinel/dispatch/harness/gemini"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
	"sentinel/internal/environ"
)

var harnesses = map[config.Harness]harness.Harness{
	config.Claude:  claude.Harness,
	config.Codex:   codex.Harness,
	config.Gemini:  gemini.Harness,
	config.Tabnine: gemini.Tabnine,
	config.Command: command.Harness,
}

// minKeyBytes tells a real key from what is given to a server that needs none,
// such as "ollama".
const minKeyBytes = 12

// ModelSecrets returns every model provider's key among variables, for masking.
func ModelSecrets(variables []string) (secrets []string) {
	env := environ.Parse(variables)
	for _, name := range keyVariables() {
		if key := strings.TrimSpace(env[name]); len(key) >= minKeyBytes {
			secrets = append(secrets, key)
		}
	}
	return secrets
}

func keyVariables() (names []string) {
	for _, h := range harnesses {
		if h.API != nil {
			names = slices.Concat(names, h.API.Variables(), h.API.Unused)
		}
	}
	slices.Sort(names)
	return names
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
func Check(name config.Harness, cfg config.Config, variables []string) error {
	_, err := equip(name, cfg.Sentinel.Agent.Command, variables)
	return err
}

// ProgramOf returns the path of a harness's program.
func ProgramOf(name config.Harness, cfg config.Config) (path string, err error) {
	p, err := findProgram(name, cfg.Sentinel.Agent.Command)
	if err != nil {
		return "", err
	}
	return p.argv[0], nil
}

// Login tries a harness's credential at no cost, and returns the variable that
// holds it. That is empty for a harness that is given none.
func Login(ctx context.Context, name config.Harness, variables []string) (variable string, err error) {
	api := harnesses[name].API
	if api == nil {
		return "", nil
	}
	credential, err := api.Credential(variables)
	if err != nil {
		return "", err
	}
	return credential.String(), credential.Try(ctx)
}

func equip(name config.Harness, configured, variables []string) (program, error) {
	p, err := findProgram(name, configured)
	var missing error
	if p.API != nil {
		p.credential, missing = p.API.Credential(variables)
	}
	return p, errors.Join(err, missing)
}

func findProgram(name config.Harness, configured []string) (p program, err error) {
	var known bool
	if p.Harness, known = harnesses[name]; !known {
		return p, fmt.Errorf("this sentinel has no harness %q; upgrade it", name)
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
	return p, err
}

func inRepository(program string) bool {
	return !filepath.IsAbs(program) && strings.Contains(program, "/")
}
