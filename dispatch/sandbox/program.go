package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox/toolchain"
)

// Program finds a program in the caller's PATH, and says what Options.Read needs
// for it to run: its file, its installation and its interpreter.
func Program(name string) (path string, read []string, err error) {
	if path, err = toolchain.LookPath(name, os.Getenv("PATH")); err != nil {
		return "", nil, err
	}
	return path, toolchain.Needs(path, os.Getenv("HOME")), nil
}

// Files returns, for Options.Read, the files that a command line names by
// absolute path, such as the script of ["sh", "/srv/agent.sh"] or the value of
// --config=/srv/agent.toml. Folders take sandbox.read.
func Files(argv []string) []string {
	var files []string
	for _, arg := range argv {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if info, err := os.Stat(arg); err == nil && filepath.IsAbs(arg) && info.Mode().IsRegular() {
			files = append(files, toolchain.Needs(arg, os.Getenv("HOME"))...)
		}
	}
	return files
}

// NeverRan reports whether a command that failed was not even started, given its
// exit code and all of its stderr. Bubblewrap has no exit code of its own.
func NeverRan(code int, stderr string) bool {
	speaker, rest, _ := strings.Cut(strings.TrimSpace(stderr), ": ")
	return code == process.ExitUnprepared ||
		slices.Contains([]string{"bwrap", keeper.Name, process.Plain.Name}, speaker) && !strings.Contains(rest, "\n")
}
