package hookgate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/xedant"
	"sentinel/internal/config"
)

// maxLinks is how many links a path may pass through, as on Linux.
const maxLinks = 40

// checkScope returns an error unless a dispatched agent may write to path. An
// agent's CLI may clean the path before it opens it or not, so both must pass.
func (g *gate) checkScope(path string) error {
	workspace, cleaned := resolve(g.Workspace), filepath.Clean(path)
	// The name counts too: a protected file may be a link to an ordinary one.
	if rel, inside := under(g.Workspace, cleaned); inside {
		if err := g.Scope.Check(rel); err != nil {
			return err
		}
	}
	for _, spelling := range slices.Compact([]string{path, cleaned}) {
		rel, inside := under(workspace, resolve(spelling))
		if !inside {
			return fmt.Errorf("%q leads outside the workspace; change only files inside %s", path, g.Workspace)
		}
		if err := g.Scope.Check(rel); err != nil {
			return err
		}
	}
	return nil
}

// ruleFiles returns the files through which an agent could change its own rules.
func (g *gate) ruleFiles() []string {
	names := []string{config.File, config.LocalFile, agentFile, xedant.File, ".claude/settings.json", ".codex/config.toml"}
	for _, a := range dialect.Agents {
		names = append(names, a.Settings())
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(g.root, name), filepath.Join(os.Getenv("HOME"), name))
	}
	return paths
}

// isOneOf reports whether path leads to one of the files. Letter case is
// ignored because some file systems ignore it.
func isOneOf(path string, files []string) bool {
	target := resolve(path)
	existing, _ := os.Stat(target)
	return slices.ContainsFunc(files, func(file string) bool {
		if strings.EqualFold(filepath.Base(file), filepath.Base(target)) {
			return strings.EqualFold(resolve(file), target)
		}
		// A link under another name.
		other, err := os.Stat(file)
		return err == nil && os.SameFile(existing, other)
	})
}

// under returns path from dir, if it lies there. Both are clean and absolute.
func under(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// resolve returns where a write to an absolute path would land. Unlike
// filepath.EvalSymlinks, it follows links to files that do not exist yet. A
// loop of links, or a path too long to open, gives "/".
func resolve(path string) string {
	const maxPath = 4096
	if len(path) > maxPath {
		return "/"
	}
	resolved, pending := "/", strings.Split(path, "/")
	for links := 0; len(pending) > 0; {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "/"
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return resolved
}
