package rule

import (
	"path"
	"slices"
	"strings"

	"sentinel/hookgate/shell"
)

// coversFolder reports whether pathspecs take in all that "." does.
func coversFolder(pathspecs, dirs []string) bool {
	excluding, including := false, false
	for _, pathspec := range pathspecs {
		pattern, excluded := withoutMagic(pathspec)
		switch {
		case excluded:
			excluding = true
		case pathspec != "" && everything(pattern, dirs):
			return true
		default:
			including = true
		}
	}
	// Exclusions alone mean everything else.
	return excluding && !including
}

// withoutMagic removes a prefix such as :/ or :(top,exclude).
func withoutMagic(pathspec string) (pattern string, excluded bool) {
	if long, ok := strings.CutPrefix(pathspec, ":("); ok {
		magic, pattern, _ := strings.Cut(long, ")")
		return pattern, slices.Contains(strings.Split(magic, ","), "exclude")
	}
	if short, ok := strings.CutPrefix(pathspec, ":"); ok {
		pattern = strings.TrimLeft(short, "/!^")
		return strings.TrimPrefix(pattern, ":"), strings.ContainsAny(short[:len(short)-len(pattern)], "!^")
	}
	return pathspec, false
}

func matchesAnyName(pattern string) bool {
	rest := strings.ReplaceAll(pattern, "*", "")
	return rest == "" || rest == "?" && pattern != "?"
}

// everything reports whether a pattern names the working folder, a folder above
// it, or all that is in one of them.
func everything(pattern string, dirs []string) bool {
	if rest, ok := strings.CutPrefix(pattern, shell.WorkDir); ok {
		pattern = "." + rest
	}
	pattern = path.Clean(pattern)
	for base := path.Base(pattern); matchesAnyName(base); base = path.Base(pattern) {
		pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, base), "/")
	}
	if path.IsAbs(pattern) {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path.Clean(dir)+"/", pattern+"/") })
	}
	if pattern == "" || pattern == "." || path.Base(pattern) == ".." {
		return true
	}
	// A path from the home folder, or from one above, may lead back here.
	rest := strings.TrimPrefix(pattern, "~/")
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	return rest != pattern && slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasSuffix(path.Clean(dir), "/"+rest) })
}
