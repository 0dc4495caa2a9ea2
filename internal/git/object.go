package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Name and Email identify sentinel in commits. The domain is reserved, so no
// account can claim them.
const (
	Name  = "sentinel"
	Email = "sentinel@sentinel.invalid"
)

// Commit is a commit by sentinel.
type Commit struct {
	Tree string
	// Parent is empty for a root commit.
	Parent  string
	Message string
	At      time.Time
}

// Encode returns the commit as git stores it.
func (c Commit) Encode() []byte {
	b := fmt.Appendf(nil, "tree %s\n", c.Tree)
	if c.Parent != "" {
		b = fmt.Appendf(b, "parent %s\n", c.Parent)
	}
	who := fmt.Sprintf("%s <%s> %d +0000", Name, Email, max(0, c.At.Unix()))
	message := strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(c.Message, "\x00", ""), "\uFFFD"))
	return fmt.Appendf(b, "author %s\ncommitter %s\n\n%s\n", who, who, message)
}

// IsID reports whether s is a full object id, and so safe as an argument.
func IsID(s string) bool {
	return len(s) == 2*sha1.Size && strings.Trim(s, "0123456789abcdef") == ""
}

// ObjectID returns the id that git gives to content of a kind such as "blob".
func ObjectID(kind string, content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(loose(kind, content)))
}

func loose(kind string, content []byte) []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
}

// WriteObject stores a loose object in the repository at gitDir and returns its
// id. It does not wait for the disk.
func WriteObject(gitDir, kind string, content []byte) (string, error) {
	id := ObjectID(kind, content)
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression) // fails only for an unknown level
	_, _ = z.Write(loose(kind, content))
	_ = z.Close()

	dir := filepath.Join(gitDir, "objects", id[:2])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, "tmp_obj_")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	if _, err := f.Write(packed.Bytes()); err != nil {
		f.Close()
		return "", err
	}
	if err := f.Close(); err != nil {
		return "", err
	}
	return id, os.Rename(f.Name(), filepath.Join(dir, id[2:]))
}
