// Package folder handles folders that other people's code has filled. It knows
// nothing of what they are for.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Remove is os.RemoveAll for a tree with read-only folders in it, such as Go's
// module cache. It follows no link.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// What cannot be made writable is reported by the second removal.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
