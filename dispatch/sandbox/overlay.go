package sandbox

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"sentinel/dispatch/process"
	"sentinel/internal/folder"
)

var keeper = process.NewKeeper("sentinel-sandbox", enter)

// overlay is a view of the build caches, which a keeper mounts.
type overlay struct {
	Upper, Work string
	Layers      []string
}

// overlaid returns a command that finds upper laid over layers.
func overlaid(ctx context.Context, upper string, layers []string, argv ...string) (*exec.Cmd, error) {
	// The kernel takes a volatile overlay's work folder only once.
	work, err := os.MkdirTemp(filepath.Dir(upper), "work-")
	if err != nil {
		return nil, err
	}
	setting, err := json.Marshal(overlay{upper, work, layers})
	if err != nil {
		return nil, err
	}
	cmd := keeper.Command(ctx, string(setting), argv...)
	allowMounts(cmd)
	return cmd, nil
}

// overlayWorks tries one in scratch: it depends on the kernel, the security
// policy and the file system.
func overlayWorks(scratch string) bool {
	dir, err := os.MkdirTemp(scratch, "probe-")
	if err != nil {
		return false
	}
	defer func() { _ = folder.Remove(dir) }()
	upper, lower := filepath.Join(dir, "upper"), filepath.Join(dir, "lower")
	if os.Mkdir(upper, 0o700) != nil || os.Mkdir(lower, 0o700) != nil {
		return false
	}
	// A kernel that dislikes the file system mounts it read-only.
	cmd, err := overlaid(context.Background(), upper, []string{lower}, "/bin/sh", "-c", `: >"$0/file"`, upper)
	return err == nil && cmd.Run() == nil
}
