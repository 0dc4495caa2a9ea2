package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
	"sentinel/internal/git"
)

//go:embed files
var files embed.FS

// stage is the throwaway folder.
type stage struct {
	dir string
	// unconfined says why the agent runs without a sandbox, if it does.
	unconfined error
}

func (s stage) checkout() string { return filepath.Join(s.dir, "shop") }
func (s stage) origin() string   { return filepath.Join(s.dir, "origin.git") }
func (s stage) state() string    { return filepath.Join(s.dir, "state") }
func (s stage) agent() string    { return filepath.Join(s.dir, "files", "agent.sh") }

// build makes a small project with a bug, its origin and its config.
func (s *stage) build(ctx context.Context) error {
	confinement := "null"
	if s.unconfined = sandbox.Check(ctx, config.Sandbox{}); s.unconfined != nil {
		confinement = `"` + config.NoSandbox + `"`
	}
	settings, err := files.ReadFile("files/hook-config.json")
	if err != nil {
		return err
	}
	project, err := fs.Sub(files, "files/project")
	if err != nil {
		return err
	}
	err = errors.Join(
		os.CopyFS(s.dir, files),
		os.CopyFS(s.checkout(), project),
		os.Mkdir(filepath.Join(s.checkout(), config.Dir), 0o700),
		os.WriteFile(filepath.Join(s.checkout(), config.File), fmt.Appendf(nil, string(settings), confinement, s.agent()), 0o600),
	)
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"add", "."},
		{"-c", "user.name=" + git.Name, "-c", "user.email=" + git.Email, "commit", "-m", "Open the shop"},
		{"clone", "--bare", ".", s.origin()},
		{"remote", "add", "origin", s.origin()},
	} {
		if _, err := (git.Repo{Dir: s.checkout()}).Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
