package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinel/internal/folder"
)

// credentialNames are the files and folders in which tools keep logins.
var credentialNames = strings.Fields(`credentials credentials.toml credentials.json .credentials.json auth.json auth.toml
	.npmrc npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc pip.conf .condarc condarc .netrc .git-credentials
	gradle.properties settings.xml .env .envrc .ssh .aws .gnupg`)

// credentialFolders are where, in a toolchain, such files are read from.
var credentialFolders = []string{".", "etc", "conf", "versions/*", "versions/*/etc", "versions/node/*/etc", "installs/*/*", "installs/*/*/etc", "envs/*"}

// Secrets lists the credential files and sockets in a toolchain's folder, but for
// those in except. For root, whom permissions do not stop, it adds what other
// users may not read in a folder that is otherwise public.
func Secrets(root string, except []string) []string {
	var secrets []string
	for _, pattern := range credentialFolders {
		for _, dir := range folder.Glob(root, pattern) {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				path := filepath.Join(dir, entry.Name())
				if isSecret(dir, entry) && !slices.Contains(except, path) {
					secrets = append(secrets, path)
				}
			}
		}
	}
	return secrets
}

func isSecret(dir string, entry fs.DirEntry) bool {
	if slices.Contains(credentialNames, entry.Name()) || entry.Type()&fs.ModeSocket != 0 {
		return true
	}
	if os.Geteuid() != 0 || filepath.Base(dir) == "bin" || filepath.Base(dir) == "sbin" {
		return false
	}
	const public = 0o004
	info, err := entry.Info()
	if err != nil || info.Mode()&public != 0 {
		return false
	}
	outer, err := os.Stat(dir)
	return err == nil && outer.Mode()&public != 0
}

var login = regexp.MustCompile(`://[^/\s]*@|^[^/\s:@]+:[^/\s@]+@`)

// HoldsLogin reports whether s holds an address with a user name or password.
func HoldsLogin(s string) bool { return strings.Contains(s, "@") && login.MatchString(s) }
