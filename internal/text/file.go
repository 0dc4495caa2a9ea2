package text

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile returns the text of a file that a person saved, as UTF-8 with no
// byte order mark. Its errors leave the path out, for the caller to name as its
// user knows it.
func ReadFile(path string, maxBytes int64) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", cause(err)
	}
	// Opening a pipe would wait for ever.
	if !info.Mode().IsRegular() {
		return "", errors.New("not a regular file; move it away")
	}
	if info.Size() > maxBytes {
		return "", fmt.Errorf("larger than %d KiB; shorten it", maxBytes>>10)
	}
	// os.Open would start the runtime's poller, which is 3% of a whole hook call.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", cause(err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
