package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"sentinel/dispatch/sandbox/toolchain"
	"sentinel/internal/environ"
)

const (
	// cachePlace is the same in every run, because Go's cache keys hold the paths
	// of modules.
	cachePlace = "/var/cache/sentinel"
	// spareHome stands in for a HOME that is unset or cannot be covered.
	spareHome = "/home/sentinel"
)

// isolation has no --new-session: the keeper has left the terminal already.
var isolation = []string{"--unshare-all", "--share-net", "--die-with-parent", "--cap-drop", "ALL"}

var (
	kernelFiles = []string{"--proc", "/proc", "--dev", "/dev"}
	gitDevices  = []string{"--dev-bind", "/dev/null", "/dev/null", "--dev-bind", "/dev/urandom", "/dev/urandom"}
)

// systemPath has the system's own programs, which need no toolchain.
const systemPath = "/usr/bin:/bin"

// bubblewrap is the built-in sandbox. It uses no option newer than version 0.4.
type bubblewrap struct {
	program string
	options Options
	env     environ.Map
	// home is the user's own path, so that toolchains are where they expect to be.
	home string
	// common is what every command sees, but those of a bare room.
	common layout
	// bare is all that the system's own git needs, and nil if PATH has another git.
	// Mounts are most of what a short command costs.
	bare       layout
	empty      string
	canOverlay func() bool
}

func newBubblewrap(o Options, env environ.Map) (*bubblewrap, error) {
	program, err := toolchain.LookPath("bwrap", env["PATH"]+":/usr/bin")
	if err != nil {
		return nil, errors.New("bubblewrap (bwrap) is not installed")
	}
	b := &bubblewrap{
		program: program, options: o, env: env, common: layout{}, empty: filepath.Join(o.Dir, "empty"),
		canOverlay: sync.OnceValue(func() bool { return overlayWorks(o.Dir, overlayProof(o)) }),
	}
	b.common.showSystem(env)
	b.common.showToolchains(toolchain.Find(env, o.Hide))
	if git, _ := toolchain.LookPath("git", env["PATH"]); slices.Contains(filepath.SplitList(systemPath), filepath.Dir(git)) {
		b.bare = b.common.forProgram(git)
	}
	var ok bool
	if b.home, ok = b.common.follow(env["HOME"]); !ok || b.home == "/" || b.home == "/tmp" || b.common[b.home].showsHost() {
		b.home = spareHome
	}
	if os.Geteuid() == 0 {
		// As root, tar fails unless it can restore owners, which takes a capability.
		env["TAR_OPTIONS"] = "--no-same-owner"
	}
	return b, os.WriteFile(b.empty, nil, 0o600)
}

func overlayProof(o Options) string { return filepath.Join(o.CacheDir, "overlay-works") }

func (b *bubblewrap) isBare(r *room) bool { return r.role == Git && b.bare != nil }

func (b *bubblewrap) furnish(r *room) error {
	if b.isBare(r) {
		return nil
	}
	if err := r.makeFolders(b.options.Dir); err != nil {
		return err
	}
	return errors.Join(r.keepPythonPackages(b.home), r.openCache(b.options.CacheDir, b.canOverlay))
}

func (b *bubblewrap) command(ctx context.Context, r *room, g grant, argv []string) (*exec.Cmd, error) {
	l, devices := b.common, kernelFiles
	if b.isBare(r) {
		l, devices = b.bare, gitDevices
	}
	l, err := b.layout(l, r, g)
	if err != nil {
		return nil, err
	}
	argv = slices.Concat([]string{b.program}, isolation, devices, l.arguments(b.empty), []string{"--chdir", g.dir, "--"}, argv)
	cmd, cache := keeper.Command(ctx, "", argv...), ""
	if r.cache != nil {
		cache = cachePlace
		if r.cache.Layers != nil {
			o := overlay{Upper: r.cache.Dir, Layers: r.cache.Layers, Proof: overlayProof(b.options)}
			if cmd, err = o.command(ctx, argv...); err != nil {
				return nil, err
			}
		}
	}
	if cmd.Env = []string{"PATH=" + systemPath}; !b.isBare(r) {
		cmd.Env = roomEnv(b.env, b.home, "/tmp", cache).List()
	}
	return cmd, nil
}

func (b *bubblewrap) layout(base layout, r *room, g grant) (layout, error) {
	l := maps.Clone(base)
	// Outer writable folders come first, so that follow knows them.
	for _, path := range slices.Sorted(slices.Values(g.write)) {
		l.show(path, writable)
	}
	// A credential file that is named outright comes after its folder, and is shown.
	for _, path := range slices.Sorted(slices.Values(g.read)) {
		l.showTool(path)
	}
	for _, path := range b.options.Hide {
		l.hide(path)
	}
	if _, ok := l["/"]; ok {
		return nil, errors.New("the whole file system cannot be shown or hidden")
	}
	if !b.isBare(r) {
		l["/tmp"] = mount{private, r.tmp}
		l["/var/tmp"] = mount{kind: fresh}
		l[b.home] = mount{private, r.home}
	}
	if r.cache != nil {
		l[cachePlace] = mount{private, r.cache.Dir}
	}
	l.simplify()
	if err := l.anchor(); err != nil {
		return nil, fmt.Errorf("preparing mount points: %w", err)
	}
	return l, nil
}
