package toolchain

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// LookPath is exec.LookPath along a given PATH. It takes no relative path, which
// would name a file of whichever repository the command runs in.
func LookPath(name, path string) (string, error) {
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) || !runnable(name) {
			return "", fmt.Errorf("%s is not the absolute path of an executable file", name)
		}
		return name, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if file := filepath.Join(dir, name); filepath.IsAbs(dir) && runnable(file) {
			return file, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH; install it, or give its absolute path", name)
}

func runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Needs returns a program's file, its installation and its interpreter.
func Needs(program, home string) []string {
	f := newFinder(home)
	f.found[program] = true
	f.addProgram(program)
	f.addProgram(interpreter(program))
	return f.list()
}

// interpreter returns the program on a script's #! line, or "".
func interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := bytes.Cut(head, []byte("\n"))
	rest, isScript := strings.CutPrefix(string(line), "#!")
	if words := strings.Fields(rest); isScript && len(words) > 0 {
		return words[0]
	}
	return ""
}
