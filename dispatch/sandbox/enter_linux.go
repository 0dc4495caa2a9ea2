package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// enter runs in the keeper, just before bubblewrap, and does what that cannot.
func enter(setting string) error {
	if setting != "" {
		var o overlay
		if err := json.Unmarshal([]byte(setting), &o); err != nil {
			return err
		}
		if err := o.mount(); err != nil {
			_ = os.Remove(o.Proof)
			return fmt.Errorf("mounting the build caches: %w", err)
		}
	}
	// The login's keyring may hold tickets. Where the call is forbidden, it is
	// forbidden to the command too.
	_, _, _ = unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0)
	return scopeAbstractSockets()
}

// scopeAbstractSockets cuts off the sockets that have no file and so come with
// the shared network, such as X11's and some D-Bus sessions'. Kernels before
// 6.12 cannot, and refuse the rule set.
func scopeAbstractSockets() error {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil
	}
	defer unix.Close(int(rules))
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

// allowMounts starts a keeper in namespaces of its own, where it may mount.
func allowMounts(cmd *exec.Cmd) {
	attr := cmd.SysProcAttr
	attr.Cloneflags = unix.CLONE_NEWNS
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}
	}
}

// mount lays Upper over Layers, at Upper's own path. Bubblewrap has overlays only
// from 0.11, and not volatile ones: ending any other flushes the whole disk.
func (o overlay) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	// Descriptors stand in for paths, which may be long or hold commas and colons.
	var dirs []string
	for _, dir := range append([]string{o.Upper, o.Work}, o.Layers...) {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		defer unix.Close(fd)
		dirs = append(dirs, fmt.Sprint("/proc/self/fd/", fd))
	}
	options := fmt.Sprintf("userxattr,volatile,index=off,upperdir=%s,workdir=%s,lowerdir=%s", dirs[0], dirs[1], strings.Join(dirs[2:], ":"))
	if err := unix.Mount("overlay", o.Upper, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}
