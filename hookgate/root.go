package hookgate

import (
	"os"
	"path/filepath"
	"strings"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/jsonc"
	"sentinel/hookgate/xedant"
	"sentinel/internal/config"
)

const agentFile = config.Dir + "/agent.json"

// findRoot returns the nearest folder with a crosslink config above either
// folder, or failing that the nearest with rules in another format.
func findRoot(dir, project string) (root string, tracked bool) {
	starts := []string{dir}
	if filepath.IsAbs(project) {
		starts = append(starts, filepath.Clean(project))
	}
	for _, start := range starts {
		if root, ok := config.Find(start); ok {
			return root, true
		}
	}
	for _, start := range starts {
		for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			// The settings in a home folder are the user's layer, and make no project.
			home := dir == filepath.Clean(os.Getenv("HOME"))
			if exists(dir, xedant.File) || !home && exists(dir, dialect.Tabnine.Settings()) {
				return dir, false
			}
		}
	}
	return "", false
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func isAgent(root, dir string) bool {
	if os.Getenv("HOOKGATE_AGENT") == "1" || strings.Contains(dir, "/.claude/worktrees/") {
		return true
	}
	identity, err := jsonc.Read(filepath.Join(root, agentFile))
	return err == nil && strings.EqualFold(identity.Root.Get("role").Str, "agent")
}
