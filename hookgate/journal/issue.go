package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/google/renameio/v2"

	"sentinel/internal/text"
)

func issueFile(root string) string { return filepath.Join(root, ".crosslink", ".active-issue") }

// ParseIssue returns an issue's identifier, such as 12, L3 or APP-7, without
// the # that people put before it.
func ParseIssue(typed string) (string, error) {
	id := strings.TrimPrefix(strings.TrimSpace(typed), "#")
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./#", r)
	}
	if id == "" || id[0] == '-' || len(id) > 100 || strings.ContainsFunc(id, foreign) {
		return "", fmt.Errorf("%.100q is not an issue; give its number or a short name without spaces", typed)
	}
	return id, nil
}

// ActiveIssue returns the issue that the project's own file names, if any.
func ActiveIssue(root string) string {
	// A file that cannot be read names no issue, and setting one shows why.
	content, _ := text.ReadFile(issueFile(root), 64<<10)
	return firstIssue(content)
}

// AskCrosslink returns the issue that crosslink's session is working on, if
// crosslink is installed, as binary or else on PATH or by cargo, and names one.
func AskCrosslink(root, binary string) string {
	path, err := exec.LookPath(cmp.Or(binary, "crosslink"))
	if err != nil && binary == "" {
		// An agent that an editor starts may not have cargo's folder on its PATH.
		path, err = exec.LookPath(os.Getenv("HOME") + "/.cargo/bin/crosslink")
	}
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "session", "status")
	cmd.Dir, cmd.WaitDelay = root, time.Second
	status, _ := cmd.Output()
	_, rest, _ := strings.Cut(string(status), "Working on:")
	// With no issue it says "(none)".
	if id := firstIssue(rest); strings.ContainsAny(id, "0123456789") {
		return id
	}
	return ""
}

func firstIssue(s string) string {
	for word := range strings.FieldsSeq(s) {
		id, _ := ParseIssue(strings.TrimSuffix(word, ":"))
		return id
	}
	return ""
}

// SetIssue makes id the active issue, or with "" leaves none.
func SetIssue(root, id string) error {
	if id != "" {
		return renameio.WriteFile(issueFile(root), []byte(id+"\n"), 0o600)
	}
	if err := os.Remove(issueFile(root)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
