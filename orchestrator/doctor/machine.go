package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinel/dispatch"
	"sentinel/dispatch/runner"
	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
)

// patience bounds each question to a program or a service.
const patience = 30 * time.Second

func (e *exam) tools(ctx context.Context) {
	for _, tool := range []struct {
		name, flag string
		oldest     []int
	}{{"git", "--version", []int{2, 32}}, {"tmux", "-V", nil}} {
		remedy := fmt.Sprintf("sudo apt install %s (on macOS: brew install %[1]s)", tool.name)
		switch version, err := versionOf(ctx, tool.name, tool.flag); {
		case err != nil:
			e.fail(tool.name, err, remedy)
		case slices.Compare(numbers(version), tool.oldest) < 0:
			e.fail(tool.name, fmt.Errorf("%s is older than %d.%d", version, tool.oldest[0], tool.oldest[1]), remedy)
		default:
			e.pass(tool.name, version)
		}
	}
}

// versionOf returns the first line of a program's answer.
func versionOf(ctx context.Context, program, flag string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, flag)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, flag, err)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return line, nil
}

func numbers(version string) (parts []int) {
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(version, 2) {
		n, _ := strconv.Atoi(digits)
		parts = append(parts, n)
	}
	return parts
}

// agents checks the program and the login of each harness that an attempt may use.
func (e *exam) agents(ctx context.Context, cfg config.Config) {
	for _, name := range dispatch.Harnesses(cfg.Sentinel) {
		e.Doing("trying " + string(name))
		found, err := runner.ProgramOf(name, cfg)
		// An operator's own command may take any argument for work to do.
		if err == nil && name != config.Command {
			var version string
			version, err = versionOf(ctx, found, "--version")
			found = fmt.Sprintf("%s %s, at %s", name, version, found)
		}
		if err != nil {
			e.fail("agent", err, "install it on PATH, or choose another with sentinel.default_agent.harness")
		} else {
			e.pass("agent", found)
		}
		e.login(ctx, name)
	}
}

func (e *exam) login(ctx context.Context, name config.Harness) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch variable, err := runner.Login(ctx, name, os.Environ()); {
	case err != nil:
		e.fail("login", err, fmt.Sprintf("export a working key for %s where sentinel starts; a login under HOME never reaches the sandbox", name))
	case variable != "":
		e.pass("login", fmt.Sprintf("%s's model API answers, and does not refuse %s", name, variable))
	}
}

func (e *exam) sandbox(ctx context.Context, cfg config.Sandbox) {
	e.Doing("trying the sandbox")
	switch err := sandbox.Check(ctx, cfg); {
	case err != nil:
		detail, choices, _ := strings.Cut(err.Error(), "\n")
		e.report(Finding{Check: "sandbox", Result: Failed, Detail: detail, Remedy: cmp.Or(choices, "change that key with `sentinel config set`")})
	case cfg.Command == config.NoSandbox:
		e.report(Finding{
			Check: "sandbox", Result: Warned, Detail: "it is off, so agents can read whatever you can, your credentials too",
			Remedy: "sentinel config unset sandbox.command",
		})
	case cfg.Command != "":
		e.pass("sandbox", "the wrapper runs commands: "+cfg.Command)
	default:
		version, _ := versionOf(ctx, "bwrap", "--version") // it has just worked
		e.pass("sandbox", version)
	}
}
