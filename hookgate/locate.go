package hookgate

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const program = "hookgate"

// Locate returns the command that runs the gate: the lean program if it sits
// beside this one, or else this one's hookgate command.
func Locate() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program's path: %w", err)
	}
	if lean, err := exec.LookPath(filepath.Join(filepath.Dir(self), program)); err == nil {
		return []string{lean}, nil
	}
	return []string{self, program}, nil
}
