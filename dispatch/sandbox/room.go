package sandbox

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"sentinel/dispatch/sandbox/buildcache"
	"sentinel/internal/environ"
	"sentinel/internal/folder"
)

// installed is the folder in a room's HOME that takes what package managers
// install for a user, since their usual places are read-only.
const installed = ".installed"

// room is a role's private space. Its paths are the host's, and empty for a role
// that needs none.
type room struct {
	role           Role
	dir, home, tmp string
	// cache is nil for a role without private caches.
	cache *buildcache.View
}

func (r *room) makeFolders(scratch string) (err error) {
	if r.dir, err = os.MkdirTemp(scratch, string(r.role)+"-"); err != nil {
		return err
	}
	r.home, r.tmp = filepath.Join(r.dir, "home"), filepath.Join(r.dir, "tmp")
	return errors.Join(os.Mkdir(r.home, 0o700), os.Mkdir(r.tmp, 0o700))
}

// openCache gives the room its view of the shared caches.
func (r *room) openCache(cacheDir string, canOverlay func() bool) (err error) {
	if r.role == Git {
		return nil
	}
	o := buildcache.Options{Private: filepath.Join(r.dir, "cache"), Publisher: r.role == Base, CanOverlay: canOverlay}
	if cacheDir != "" {
		o.Shared = filepath.Join(cacheDir, "build")
	}
	r.cache, err = buildcache.Open(o)
	return err
}

// keepPythonPackages leaves the user's own packages importable, although
// PYTHONUSERBASE has moved.
func (r *room) keepPythonPackages(userHome string) error {
	local := filepath.Join(userHome, ".local")
	for _, site := range folder.Glob(local, "lib/python*/site-packages") {
		dir := filepath.Join(r.home, installed, strings.TrimPrefix(site, local))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "user.pth"), []byte(site+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (r *room) remove() error {
	if r.cache != nil {
		r.cache.Close()
	}
	return errors.Join(folder.Remove(r.tmp), folder.Remove(r.dir))
}

// roomEnv points every tool at a room, whose paths are given as the command
// sees them. An empty cache leaves the tools' caches in HOME.
func roomEnv(base environ.Map, home, tmp, cache string) environ.Map {
	env := maps.Clone(base)
	prefix := filepath.Join(home, installed)
	bin := filepath.Join(prefix, "bin")
	maps.Copy(env, environ.Map{
		"HOME": home, "TMPDIR": tmp, "PATH": bin + ":" + base["PATH"],
		"PYTHONUSERBASE": prefix, "CARGO_INSTALL_ROOT": prefix, "npm_config_prefix": prefix, "GOBIN": bin,
	})
	if cache != "" {
		for name, dir := range cacheVariables {
			env[name] = filepath.Join(cache, dir)
		}
	}
	return env
}

// cacheVariables place each tool's cache. XDG_CACHE_HOME covers most others.
var cacheVariables = map[string]string{
	"XDG_CACHE_HOME":     "xdg",
	"GOCACHE":            "go-build",
	"GOPATH":             "go",
	"CARGO_HOME":         "cargo",
	"npm_config_cache":   "npm",
	"YARN_GLOBAL_FOLDER": "yarn",
	"PIP_CACHE_DIR":      "pip",
	"GRADLE_USER_HOME":   "gradle",
}
