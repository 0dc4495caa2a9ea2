package process

import (
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// parentCheck is how often a keeper looks for its parent. A parent-death signal
// would also fire when a mere thread of the parent ends, and macOS has none.
const parentCheck = 50 * time.Millisecond

// keep runs argv, ends all that it started, and returns its exit code.
func keep(parent string, argv []string) (int, error) {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	attr, err := adoptOrphans()
	if err != nil {
		return ExitUnprepared, err
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return ExitNotRun, err
	}
	withholdDescriptors()
	child, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		return ExitNotRun, &os.PathError{Op: "run", Path: path, Err: err}
	}
	t := &tree{child: child, exited: make(chan struct{}), empty: make(chan struct{})}
	go t.reap()
	t.await(parent, stop)
	return t.end(), nil
}

// withholdDescriptors keeps from the command the files and sockets that whoever
// started sentinel left open.
func withholdDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

// tree is a keeper's command and everything that descends from it.
type tree struct {
	child int
	// code is set once exited is closed.
	code   int
	exited chan struct{}
	// empty is closed when the keeper has no children left.
	empty chan struct{}
}

func (t *tree) reap() {
	defer close(t.empty)
	for child := t.child; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && err != syscall.EINTR {
			return
		}
		if pid == child {
			child, t.code = 0, status.ExitStatus()
			if status.Signaled() {
				t.code = 128 + int(status.Signal())
			}
			close(t.exited)
		}
	}
}

// await returns when the command has exited, or has been asked to and has had
// its time.
func (t *tree) await(parent string, stop <-chan os.Signal) {
	for wanted := true; wanted; {
		select {
		case <-t.exited:
			return
		case <-stop:
			wanted = false
		case <-time.After(parentCheck):
			wanted = strconv.Itoa(os.Getppid()) == parent
		}
	}
	signalDescendants(syscall.SIGTERM)
	select {
	case <-t.exited:
	case <-time.After(grace):
	}
}

// end kills in rounds, since a process may fork between the listing and the signal.
func (t *tree) end() int {
	_ = syscall.Kill(-t.child, syscall.SIGKILL)
	giveUp := time.After(patience)
	for {
		select {
		case <-t.empty:
			return t.code
		case <-giveUp:
			select {
			case <-t.exited:
				return t.code
			default:
				return 128 + int(syscall.SIGKILL)
			}
		case <-time.After(5 * time.Millisecond):
			signalDescendants(syscall.SIGKILL)
		}
	}
}

func signalDescendants(sig syscall.Signal) {
	children := childrenByParent()
	for queue := []int{os.Getpid()}; len(queue) > 0; queue = queue[1:] {
		for _, pid := range children[queue[0]] {
			_ = syscall.Kill(pid, sig) // it may have gone already
			queue = append(queue, pid)
		}
		delete(children, queue[0])
	}
}
