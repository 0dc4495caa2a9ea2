package buildcache

import (
	"os"

	"golang.org/x/sys/unix"
)

// flush puts the file system that holds dir on disk.
func flush(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	return unix.Syncfs(int(f.Fd()))
}
