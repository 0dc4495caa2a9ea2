// Package memo keeps what a source remembers between runs, in a file that may
// be lost at any time. It must not know what the value means.
package memo

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File holds one JSON value.
type File[T any] struct {
	path  string
	saved []byte
}

// Open gives the zero value for a file that is missing or damaged. With the
// path "", nothing is kept.
func Open[T any](path string) (*File[T], T) {
	f := &File[T]{path: path}
	f.saved, _ = os.ReadFile(path)
	var value, zero T
	if json.Unmarshal(f.saved, &value) != nil {
		return f, zero
	}
	return f, value
}

// Save writes only a value that has changed. It gives up quietly: a full disk
// should not also stop polls, which cancel work.
func (f *File[T]) Save(value T) {
	data, err := json.Marshal(value)
	if err != nil || f.path == "" || bytes.Equal(data, f.saved) {
		return
	}
	if renameio.WriteFile(f.path, data, 0o600, renameio.WithTempDir(filepath.Dir(f.path))) == nil {
		f.saved = data
	}
}
