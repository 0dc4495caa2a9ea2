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
	gradle.properties .env .envrc .ssh .aws .gnupg`)

// Secrets lists the credential files and sockets where tools would look for them
// in an installation, or in each of a version manager's. For root, whom permissions
// do not stop, it adds what others may not read in a folder that is otherwise public.
func Secrets(root string) []string {
	if packaged(root) {
		return nil
	}
	entries, _ := os.ReadDir(root)
	strict := os.Geteuid() == 0 && len(entries) > 0 && public(root) && !slices.Contains(programFolders, filepath.Base(root))
	var secrets []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(root, entry.Name())
		switch {
		case slices.Contains(credentialNames, name), entry.Type()&fs.ModeSocket != 0, strict && !public(path) && !runnable(path):
			secrets = append(secrets, path)
		case entry.IsDir():
			for _, pattern := range innerFolders[name] {
				for _, dir := range folder.Glob(path, pattern) {
					secrets = append(secrets, Secrets(dir)...)
				}
			}
		}
	}
	return secrets
}

// innerFolders lead, by a folder's name, to more settings or to more installations.
var innerFolders = map[string][]string{
	"etc": {"."}, "conf": {"."}, "versions": {"*", "node/*"}, "installs": {"*/*"}, "envs": {"*"},
}

func public(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Mode()&0o004 != 0
}

var login = regexp.MustCompile(`://[^/\s]*@|^[^/\s:@]+:[^/\s@]+@`)

// HoldsLogin reports whether s holds an address with a user name or password.
func HoldsLogin(s string) bool { return strings.Contains(s, "@") && login.MatchString(s) }
