package rest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapFiles lets go of the pages of read-only files, such as the program and
// the ledger, most of which were needed only at the start or during a burst.
// They stay in the page cache, where the kernel may now drop them first, and
// are mapped again on use. Without /proc it does nothing.
func unmapFiles() {
	maps, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var readOnlyFile bool
	for line := range strings.Lines(string(maps)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnlyFile = err == nil && strings.HasPrefix(fields[1], "r-") && len(fields) > 5 && strings.HasPrefix(fields[5], "/")
		case fields[0] == "Anonymous:" || fields[0] == "Swap:":
			// A page that a loader changed before protecting it cannot be had again.
			readOnlyFile = readOnlyFile && fields[1] == "0"
		case fields[0] == "VmFlags:" && readOnlyFile:
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
