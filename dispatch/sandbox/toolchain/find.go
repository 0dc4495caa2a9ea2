// Package toolchain finds the user's compilers, interpreters and version
// managers, and the credentials that lie among them. It only reads, and knows
// nothing of how they are shown to a command.
package toolchain

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/internal/environ"
	"sentinel/internal/folder"
)

// Variables name folders that hold a toolchain.
var Variables = strings.Fields(`GOROOT RUSTUP_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX NVM_DIR FNM_DIR VOLTA_HOME
	ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR RBENV_ROOT JAVA_HOME DOTNET_ROOT`)

// inHome are the places where toolchains and their choice of version are kept,
// which PATH alone does not lead to.
var inHome = strings.Fields(`.rustup .pyenv .nvm .volta .asdf .rbenv .nodenv .goenv .sdkman/candidates .tool-versions
	.local/lib .local/share/mise .local/share/uv/python .config/mise/config.toml`)

var programFolders = []string{"bin", "sbin", "shims", "condabin"}

// Set is what a command must see in order to use the user's tools.
type Set struct {
	// Paths are sorted, and may lead through links.
	Paths []string
	// CargoConfig is the user's, if there is one that holds no credential.
	CargoConfig string
}

// Find looks along PATH, at Variables and in HOME. It passes over what lies in hide.
func Find(env environ.Map, hide []string) Set {
	f := newFinder(env["HOME"])
	for _, dir := range hide {
		f.hide = append(f.hide, resolve(dir))
	}
	for _, name := range Variables {
		f.add(env[name])
	}
	if f.home != "" {
		for _, name := range inHome {
			f.add(filepath.Join(env["HOME"], name))
		}
	}
	for _, dir := range filepath.SplitList(env["PATH"]) {
		f.addPrograms(dir)
	}
	return Set{Paths: f.list(), CargoConfig: cargoConfig(env["HOME"])}
}

type finder struct {
	// home and hide are free of links.
	home           string
	hide           []string
	found, visited map[string]bool
}

func newFinder(home string) *finder {
	return &finder{home: resolve(home), found: map[string]bool{}, visited: map[string]bool{}}
}

func (f *finder) list() []string { return slices.Sorted(maps.Keys(f.found)) }

// resolve returns an absolute path without its links, or "" if there is no such file.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	real, _ := filepath.EvalSymlinks(path)
	return real
}

func withinAny(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return folder.Within(path, dir) })
}

// packaged reports whether the system's package manager owns a folder, which is
// then not worth the time to search.
func packaged(path string) bool {
	return withinAny(path, "/usr/bin", "/usr/sbin", "/bin", "/sbin", "/nix/store")
}

// general reports whether a folder holds much besides tools.
func (f *finder) general(real string) bool {
	if folder.Within(f.home, real) || withinAny(real, "/run", "/proc", "/dev", "/sys", "/etc") {
		return true
	}
	return slices.Contains([]string{"/", "/tmp", "/var", "/var/tmp", "/var/lib", "/home", "/root", "/srv", "/mnt", "/opt"}, real) ||
		slices.Contains([]string{"/.local", "/.local/share", "/.config", "/.cache", "/.ssh"}, strings.TrimPrefix(real, f.home))
}

// add takes path if it exists and may be shown, and returns it without links.
func (f *finder) add(path string) string {
	real := resolve(path)
	if real == "" || f.general(real) || withinAny(real, f.hide...) {
		return ""
	}
	f.found[filepath.Clean(path)] = true
	return real
}

// addPrograms takes a folder of programs, with their installation and whatever
// its links lead to: that is how pipx, uv and npm put a program on PATH.
func (f *finder) addPrograms(dir string) {
	real := f.add(dir)
	if real == "" || f.visited[real] || packaged(real) {
		return
	}
	f.visited[real] = true
	root := cmp.Or(f.add(installation(real)), real)
	entries, _ := os.ReadDir(real)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		target, _ := os.Readlink(filepath.Join(real, entry.Name()))
		if !filepath.IsAbs(target) {
			target = filepath.Join(real, target)
		}
		if !withinAny(target, root, "/usr") && runnable(target) {
			f.addProgram(target)
		}
	}
}

// addProgram takes a file, and its installation if it is part of one.
func (f *finder) addProgram(path string) {
	real := f.add(path)
	if real == "" {
		return
	}
	dir := filepath.Dir(real)
	if root := f.add(installation(dir)); root != "" && filepath.Dir(dir) == root {
		f.addPrograms(dir)
	}
}

// installation returns the folder that the programs in dir need, or "".
func installation(dir string) string {
	const modules = "/node_modules/"
	if before, _, ok := strings.Cut(dir+"/", modules); ok {
		return filepath.Clean(before + modules)
	}
	parent := filepath.Dir(dir)
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(parent, name))
		return err == nil
	}
	// A project of the user's may have bin/ and lib/ too; Homebrew is a clone.
	if !slices.Contains(programFolders, filepath.Base(dir)) || has(".git") && !has("Cellar") {
		return ""
	}
	if slices.ContainsFunc([]string{"lib", "libexec", "pkg/tool", "pyvenv.cfg"}, has) {
		return parent
	}
	return ""
}
