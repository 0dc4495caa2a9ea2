package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox/toolchain"
	"sentinel/internal/config"
	"sentinel/internal/environ"
	"sentinel/internal/folder"
)

// wrapper leaves confinement to the user's command or, with no words, to nothing.
// The environment, the fresh HOME and the end of the process tree still hold.
type wrapper struct {
	words   []string
	options Options
	env     environ.Map
	tools   toolchain.Set
}

func newWrapper(o Options, env environ.Map) (*wrapper, error) {
	w := &wrapper{options: o, env: env, tools: toolchain.Find(env, o.Hide)}
	if o.Config.Command == config.NoSandbox {
		return w, nil
	}
	var err error
	if w.words, err = shell.Fields(o.Config.Command, func(name string) string { return env[name] }); err != nil {
		return nil, fmt.Errorf("sandbox.command: %w; write one command with its arguments, or put more in a script", err)
	}
	if len(w.words) == 0 {
		return nil, errors.New("sandbox.command names no program")
	}
	if w.words[0], err = toolchain.LookPath(w.words[0], env["PATH"]); err != nil {
		return nil, fmt.Errorf("sandbox.command: %w", err)
	}
	return w, nil
}

func (w *wrapper) furnish(r *room) error {
	if err := r.makeFolders(w.options.Dir); err != nil {
		return err
	}
	// The room's path may leave no space for a socket's name.
	tmp, err := os.MkdirTemp("/tmp", "sentinel-")
	if err != nil {
		return err
	}
	r.tmp = tmp
	if err := errors.Join(w.linkToolchains(r), r.keepPythonPackages(w.env["HOME"])); err != nil || w.words == nil {
		return err
	}
	return r.openCache(w.options.CacheDir, func() bool { return false })
}

// linkToolchains serves the version managers that look for themselves in HOME.
func (w *wrapper) linkToolchains(r *room) error {
	home, linked := w.env["HOME"], ""
	for _, path := range w.tools.Paths {
		if !folder.Within(path, home) || folder.Within(path, linked) {
			continue
		}
		linked = path
		place := filepath.Join(r.home, strings.TrimPrefix(path, home))
		// A second name for a folder that is linked already must not be made through it.
		if _, err := os.Lstat(place); err == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o700), os.Symlink(path, place)); err != nil {
			return err
		}
	}
	return nil
}

func (w *wrapper) command(ctx context.Context, r *room, g grant, argv []string) (*exec.Cmd, error) {
	write := append(g.write, r.home, r.tmp)
	cache := ""
	switch {
	case r.cache != nil:
		cache = r.cache.Dir
		write = append(write, cache)
	case w.words == nil && w.options.CacheDir != "":
		// Unconfined code could write any copy, so copies would only cost time.
		cache = filepath.Join(w.options.CacheDir, "unconfined")
		if err := os.MkdirAll(cache, 0o700); err != nil {
			return nil, err
		}
	}
	env := roomEnv(w.env, r.home, r.tmp, cache)
	if slices.Contains(w.options.Config.Env, "HOME") {
		env["HOME"] = w.env["HOME"]
	}
	words := slices.Clone(w.words)
	for i, word := range words {
		// Expanding after the split keeps any path within its argument.
		words[i] = strings.ReplaceAll(word, "{{worktree}}", g.dir)
	}
	if words != nil {
		env["SENTINEL_SANDBOX_READ"] = strings.Join(slices.Concat(w.tools.Paths, g.read), "\n")
		env["SENTINEL_SANDBOX_WRITE"] = strings.Join(write, "\n")
	}
	cmd := process.Command(ctx, append(words, argv...)...)
	cmd.Env = env.List()
	return cmd, nil
}
