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
	for _, name := range cfg.Env {
		if slices.Contains(secretVariables, name) {
			return fmt.Errorf("sandbox.env names %s, which agents never get; remove it", name)
		}
	}
	home := os.Getenv("HOME")
	_, readErr := configured("sandbox.read", cfg.Read, home)
	_, writeErr := configured("sandbox.write", cfg.Write, home)
	if err := errors.Join(readErr, writeErr); err != nil {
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
	cmd := s.Command(ctx, Git, work, "/bin/sh", "-c", ": >ran")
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

// configured expands ~ in the paths of a setting, and refuses those that would
// undo the sandbox.
func configured(key string, paths []string, home string) ([]string, error) {
	realHome, _ := filepath.EvalSymlinks(home)
	expanded := make([]string, len(paths))
	for i, path := range paths {
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = home + path[1:]
		}
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("%s: %q is relative; begin it with / or ~/", key, paths[i])
		}
		real, _ := filepath.EvalSymlinks(path)
		if folder.Within(realHome, real) || slices.Contains([]string{"/", "/run", "/tmp", "/proc", "/dev"}, real) {
			return nil, fmt.Errorf("%s: %q would show credentials or sockets; name the folders in it that are needed", key, paths[i])
		}
		expanded[i] = filepath.Clean(path)
	}
	return expanded, nil
}
