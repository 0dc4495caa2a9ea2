// Package scope says which paths an agent may change, and which are tests. It
// judges names only and never looks at a disk. The gate imports it, so it does
// no work at start-up.
package scope

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Tests stands in Paths for every test file.
const Tests = "@tests"

// Scope is the part of a repository that a playbook opens to an agent.
type Scope struct {
	// Paths are globs from the repository's root; one that matches a folder
	// covers all that is in it. Empty means everything but the protected paths.
	Paths []string `json:"paths,omitempty"`
	// TestPaths are globs for test files that no convention covers.
	TestPaths []string `json:"test_paths,omitempty"`
}

// Check returns nil if rel, a slash-separated path from the repository's root,
// may be changed. Otherwise the error tells the agent why not. Git's own folder
// is always refused, and a protected path unless a glob spells out its name.
func (s Scope) Check(rel string) error {
	if !filepath.IsLocal(rel) {
		return fmt.Errorf("%q is outside the repository; change only files inside it", rel)
	}
	rel = path.Clean(rel)
	parts := strings.Split(rel, "/")
	if hasPart(parts, ".git") {
		return fmt.Errorf("%q belongs to git; use git commands instead", rel)
	}
	if name := protected(parts); name != "" {
		opens := func(glob string) bool { return spellsOut(glob, name) && covers(glob, rel) }
		if slices.ContainsFunc(s.Paths, opens) {
			return nil
		}
		return fmt.Errorf("%q is protected, because %s decides what CI or agents may do; leave it as it was", rel, name)
	}
	allows := func(glob string) bool { return glob == Tests && s.IsTest(rel) || covers(glob, rel) }
	if len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, allows) {
		return nil
	}
	allowed := strings.ReplaceAll(strings.Join(s.Paths, ", "), Tests, "test files")
	return fmt.Errorf("%q is outside this task's paths (%s); leave it as it was", rel, allowed)
}

// protected returns the protected name that a path lies under, if any. Letter
// case is ignored because some file systems ignore it.
func protected(parts []string) string {
	for _, name := range [...]string{".crosslink", ".xedant", ".mcp.json"} {
		if strings.EqualFold(parts[0], name) {
			return name
		}
	}
	// A link in the place of .github would bring workflows of its own.
	if strings.EqualFold(parts[0], ".github") && (len(parts) == 1 || strings.EqualFold(parts[1], "workflows")) {
		return ".github/workflows"
	}
	for _, name := range [...]string{".claude", ".codex", ".gemini", ".tabnine"} {
		if hasPart(parts, name) {
			return name
		}
	}
	return ""
}

func hasPart(parts []string, name string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, name) })
}

func spellsOut(glob, name string) bool {
	return strings.Contains("/"+strings.ToLower(glob)+"/", "/"+name+"/")
}

// covers reports whether glob matches rel or a folder above it.
func covers(glob, rel string) bool {
	glob = path.Clean(strings.TrimLeft(glob, "/"))
	if glob == "." {
		return true
	}
	if matched, _ := doublestar.Match(glob, rel); matched {
		return true
	}
	// "docs/*" means the files in docs, not the folders there too.
	if path.Base(glob) == "*" {
		return false
	}
	matched, _ := doublestar.Match(glob+"/*/**", rel)
	return matched
}
