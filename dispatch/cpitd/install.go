package cpitd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox/toolchain"
	"sentinel/internal/environ"
	"sentinel/internal/text"
)

const (
	version   = "0.3.0"
	lockRetry = 100 * time.Millisecond
)

// locate returns the user's cpitd, or else sentinel's own.
func locate(ctx context.Context, o Options) (string, error) {
	if program := o.find("cpitd"); program != "" {
		return program, nil
	}
	home := filepath.Join(o.ToolsDir, "cpitd-"+version)
	program, done := filepath.Join(home, "bin", "cpitd"), filepath.Join(home, "installed")
	if err := os.MkdirAll(o.ToolsDir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(home + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", fmt.Errorf("waiting for cpitd's installation: %w", err)
	}
	defer lock.Close()
	if _, err := os.Stat(done); err == nil {
		return program, nil
	}
	if !o.Install {
		return "", errors.New("cpitd is not installed; install it, or set cpitd_auto_install")
	}
	if err := o.install(ctx, home); err != nil {
		return "", fmt.Errorf("installing cpitd %s failed (%w); put a cpitd on the PATH", version, errors.Join(err, os.RemoveAll(home)))
	}
	return program, os.WriteFile(done, nil, 0o600)
}

// install tries each installer that the machine has. Each leaves home/bin/cpitd.
func (o Options) install(ctx context.Context, home string) error {
	const pin = "cpitd==" + version
	bin := filepath.Join(home, "bin")
	o.Env = append(append([]string{}, o.Env...),
		"UV_TOOL_DIR="+home+"/uv", "UV_TOOL_BIN_DIR="+bin, "UV_NO_CACHE=1",
		"PIPX_HOME="+home+"/pipx", "PIPX_BIN_DIR="+bin, "PIPX_MAN_DIR="+home+"/man", "PIP_NO_CACHE_DIR=1")
	var failures []string
	for _, steps := range [][][]string{
		{{"uv", "tool", "install", pin}},
		{{"pipx", "install", pin}},
		{{"python3", "-m", "venv", home}, {filepath.Join(bin, "pip"), "install", "--disable-pip-version-check", pin}},
	} {
		installer := steps[0][0]
		if o.find(installer) == "" {
			continue
		}
		if err := errors.Join(os.RemoveAll(home), os.Mkdir(home, 0o700)); err != nil {
			return err
		}
		err := o.runAll(ctx, steps)
		if err == nil {
			return nil
		}
		failures = append(failures, installer+": "+err.Error())
	}
	if failures == nil {
		return errors.New("it needs uv, pipx or python3")
	}
	return errors.New(strings.Join(failures, "; "))
}

func (o Options) runAll(ctx context.Context, steps [][]string) error {
	for _, argv := range steps {
		output := process.NewOutput(0, 4<<10)
		cmd := o.command(ctx, argv...)
		cmd.Stdout, cmd.Stderr = output, output
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%w: %s", err, text.Line(text.Tail(output.String(), 200)))
		}
	}
	return nil
}

// find looks in the PATH of Env, which need not be this process's.
func (o Options) find(name string) string {
	if program, err := toolchain.LookPath(name, environ.Parse(o.Env)["PATH"]); err == nil {
		return program
	}
	return ""
}
