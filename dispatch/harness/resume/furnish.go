package resume

import (
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sentinel/dispatch/harness"
)

//go:embed hook.sh
var hookScript []byte

// failuresFile is where the hook script notes the gate's failures, in Setup.Home.
const failuresFile = "gate-failures"

func (c *conversation) writeHook() error {
	script := filepath.Join(c.Dir, "hook.sh")
	c.hook = harness.ShellLine(append([]string{"/bin/sh", script, filepath.Join(c.Home, failuresFile)}, c.Gate...))
	return errors.Join(os.MkdirAll(c.Home, 0o700), os.WriteFile(script, hookScript, 0o600))
}

// gateFailures returns the causes of the gate's latest failures in a row. The
// agent can replace the file, so no link out is followed and no pipe waited for.
func (c *conversation) gateFailures() []string {
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return nil
	}
	defer home.Close()
	file, err := home.OpenFile(failuresFile, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(file, 8<<10))
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// furnish undoes whatever the agent has done to its program's settings.
func (c *conversation) furnish(files map[string]string) error {
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	folder := c.program.Folder
	if err := errors.Join(home.RemoveAll(failuresFile), home.MkdirAll(folder, 0o700)); err != nil {
		return err
	}
	entries, err := fs.ReadDir(home.FS(), folder)
	for _, entry := range entries {
		if !slices.ContainsFunc(c.program.Keep, func(pattern string) bool {
			kept, _ := path.Match(pattern, entry.Name())
			return kept
		}) {
			err = errors.Join(err, home.RemoveAll(path.Join(folder, entry.Name())))
		}
	}
	for name, content := range files {
		err = errors.Join(err, home.WriteFile(path.Join(folder, name), []byte(content), 0o600))
	}
	return err
}

// withhold moves the repository's settings out of the workspace. restore brings
// them back, and may be called again.
func (c *conversation) withhold() (restore func() error, err error) {
	move := func(from, to string) (err error) {
		for _, name := range c.program.Withheld {
			if e := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); !errors.Is(e, fs.ErrNotExist) {
				err = errors.Join(err, e)
			}
		}
		return err
	}
	return func() error { return move(c.Dir, c.Policy.Workspace) }, move(c.Policy.Workspace, c.Dir)
}
