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
	// Proof is the file that says overlays work here. A failed mount removes it, so
	// that the next run finds out afresh.
	Proof string
}

// command returns a command that runs with the overlay mounted.
func (o overlay) command(ctx context.Context, argv ...string) (cmd *exec.Cmd, err error) {
	// The kernel takes a volatile overlay's work folder only once.
	if o.Work, err = os.MkdirTemp(filepath.Dir(o.Upper), "work-"); err != nil {
		return nil, err
	}
	setting, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	cmd = keeper.Command(ctx, string(setting), argv...)
	allowMounts(cmd)
	return cmd, nil
}

// overlayWorks depends on the kernel, the file system and the security policy for
// this program. A trial takes as long as a launch, so success is recorded in
// proof until the next boot.
func overlayWorks(scratch, proof string) bool {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	program, _ := os.Executable()
	conditions := string(boot) + program
	if recorded, err := os.ReadFile(proof); err == nil && string(recorded) == conditions {
		return true
	}
	if !tryOverlay(scratch) {
		return false
	}
	_ = os.WriteFile(proof, []byte(conditions), 0o600) // without it, the next run tries again
	return true
}

func tryOverlay(scratch string) bool {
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
	cmd, err := overlay{Upper: upper, Layers: []string{lower}}.command(context.Background(), "/bin/sh", "-c", `: >"$0/file"`, upper)
	return err == nil && cmd.Run() == nil
}
