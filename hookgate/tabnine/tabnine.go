// Package tabnine reads the layers of Tabnine's settings into users' hooks. It
// does not run them.
package tabnine

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/userhook"
)

// Settings is the merged layers.
type Settings struct {
	// Groups holds the hooks that are switched on, the project's first.
	Groups []userhook.Group
	// Off is where hooksConfig switches all hooks off, if it does.
	Off      userhook.Source
	Problems []userhook.Problem
}

// Load merges the project's, user's, system's and extensions' settings. Every
// layer's hooks and disabled names count; for a switch, the first layer to set it wins.
func Load(root string) Settings {
	var (
		s                      Settings
		enabled, notifications setting
		disabled               []string
	)
	for _, l := range layers(root) {
		l.read()
		s.Groups = append(s.Groups, l.groups...)
		s.Problems = append(s.Problems, l.problems...)
		disabled = append(disabled, l.disabled...)
		enabled, notifications = cmp.Or(enabled, l.enabled), cmp.Or(notifications, l.notifications)
	}
	if enabled.off {
		s.Groups, s.Off = nil, enabled.source
	}
	for i := range s.Groups {
		g := &s.Groups[i]
		g.Announce = !notifications.off
		g.Hooks = slices.DeleteFunc(g.Hooks, func(h userhook.Hook) bool { return slices.Contains(disabled, h.ID()) })
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(g userhook.Group) bool { return len(g.Hooks) == 0 })
	return s
}

// layers returns the files to read, by falling precedence.
func layers(root string) []*layer {
	settings := dialect.Tabnine.Settings()
	all := []*layer{{path: filepath.Join(root, settings), name: settings}}
	bases := []string{root}
	if home := os.Getenv("HOME"); home != "" && filepath.Clean(home) != root {
		all = append(all, &layer{path: filepath.Join(home, settings)})
		bases = append(bases, home)
	}
	system := "/etc/tabnine-cli/settings.json"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/TabnineCli/settings.json"
	}
	all = append(all, &layer{path: cmp.Or(os.Getenv("TABNINE_CLI_SYSTEM_SETTINGS_PATH"), system)})
	for _, base := range bases {
		folder := filepath.Join(base, filepath.Dir(settings), "extensions")
		// A folder that cannot be listed holds no extension that Tabnine could load.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			extension := filepath.Join(folder, entry.Name())
			all = append(all, &layer{path: filepath.Join(extension, "hooks", "hooks.json"), extension: extension})
		}
	}
	return all
}
