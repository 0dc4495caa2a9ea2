package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/process"
	"sentinel/internal/config"
	"sentinel/internal/folder"
)

//go:embed choices.txt
var choices string

// checkTimeout leaves a wrapper the time to start a container.
const checkTimeout = time.Minute

// Check runs a trial command the way cfg says. If that fails, the error explains
// the choices.
func Check(ctx context.Context, cfg config.Sandbox) error {
	if err := checkSettings(cfg, os.Getenv("HOME")); err != nil {
		return err
	}
	if err := try(ctx, cfg); err != nil {
		return fmt.Errorf("the sandbox does not work here: %w\n%s", err, strings.TrimSpace(choices))
	}
	return nil
}

func try(ctx context.Context, cfg config.Sandbox) error {
	dir, err := os.MkdirTemp("", "sentinel-check-")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove(dir) }()
	work := filepath.Join(dir, "work")
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	s, err := New(Options{Config: cfg, Env: Environ(cfg, os.Environ()), Dir: dir})
	if err != nil {
		return err
	}
	defer s.Close()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	cmd := s.Command(ctx, Verify, work, "/bin/sh", "-c", ": >ran")
	output := process.NewOutput(1000, 1000)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(output.String()))
	}
	if _, err := os.Stat(filepath.Join(work, "ran")); err != nil {
		return errors.New("sandbox.command did not run its trailing arguments in {{worktree}}")
	}
	return nil
}

// checkSettings refuses the settings that would undo the sandbox.
func checkSettings(cfg config.Sandbox, home string) error {
	for _, name := range cfg.Env {
		if slices.Contains(secretVariables, name) {
			return fmt.Errorf("sandbox.env names %s, which agents never get; remove it", name)
		}
	}
	home, _ = filepath.EvalSymlinks(home)
	for key, paths := range map[string][]string{"sandbox.read": cfg.Read, "sandbox.write": cfg.Write} {
		for _, path := range paths {
			real, _ := filepath.EvalSymlinks(path)
			if folder.Within(home, real) || slices.Contains([]string{"/", "/run", "/tmp", "/proc", "/dev"}, real) {
				return fmt.Errorf("%s names %s, which would show credentials or sockets; name the folders in it that are needed", key, path)
			}
		}
	}
	return nil
}
