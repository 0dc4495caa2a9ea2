package folder

import (
	"io/fs"
	"path/filepath"
)

// Size adds up the files in tree that can be reached. The tree may be one file.
func Size(tree string) (bytes int64) {
	_ = filepath.WalkDir(tree, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
