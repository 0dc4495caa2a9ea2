package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"sentinel/internal/environ"
)

var (
	npmKeys = map[string]string{"registry": "npm_config_registry", "cafile": "npm_config_cafile"}
	pipKeys = map[string]string{"index-url": "PIP_INDEX_URL", "index_url": "PIP_INDEX_URL", "cert": "PIP_CERT"}
	goKeys  = map[string]string{
		"GOPROXY": "GOPROXY", "GOPRIVATE": "GOPRIVATE", "GONOPROXY": "GONOPROXY", "GOSUMDB": "GOSUMDB",
		"GONOSUMDB": "GONOSUMDB", "GOFLAGS": "GOFLAGS", "GOTOOLCHAIN": "GOTOOLCHAIN",
	}
)

// Settings returns, as variables, what the settings files of Go, npm and pip say
// about where packages come from. The files themselves may hold credentials.
func Settings(env environ.Map) environ.Map {
	settings := environ.Map{}
	home := env["HOME"]
	for _, file := range []struct {
		path string
		keys map[string]string
	}{
		{"/etc/npmrc", npmKeys},
		{"/usr/etc/npmrc", npmKeys},
		{"/usr/local/etc/npmrc", npmKeys},
		{home + "/.npmrc", npmKeys},
		{"/etc/pip.conf", pipKeys},
		{home + "/.pip/pip.conf", pipKeys},
		{home + "/.config/pip/pip.conf", pipKeys},
		{home + "/.config/go/env", goKeys},
		{home + "/Library/Application Support/go/env", goKeys},
	} {
		text, _ := os.ReadFile(file.path)
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
			key, value, _ := strings.Cut(line, "=")
			name, value := file.keys[strings.TrimSpace(key)], strings.Trim(value, " \t\r\n\"'")
			if name != "" && value != "" {
				settings[name] = value
			}
		}
	}
	return settings
}

// cargoConfig returns the user's Cargo settings, unless they may hold a secret.
func cargoConfig(home string) string {
	path := filepath.Join(home, ".cargo", "config.toml")
	data, err := os.ReadFile(path)
	text := strings.ToLower(string(data))
	if err != nil || !filepath.IsAbs(path) || HoldsLogin(text) {
		return ""
	}
	for _, word := range []string{"token", "secret", "password", "[env"} {
		if strings.Contains(text, word) {
			return ""
		}
	}
	return path
}
