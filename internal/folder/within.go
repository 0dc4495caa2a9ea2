package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// Glob returns the paths below dir that match pattern. Unlike filepath.Glob, it
// takes dir literally.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // only a malformed pattern fails
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}
