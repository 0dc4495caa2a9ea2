package rest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapCode lets go of the program's code pages, most of which ran only at the
// start or during the burst. They stay in the page cache, where the kernel may
// now drop them first, and are mapped again on use. Without /proc it does nothing.
func unmapCode() {
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var access string
		// Only a file's pages can be had again, and those of code are never written.
		if n, _ := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); n == 3 && access == "r-xp" && strings.Contains(line, " /") {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
