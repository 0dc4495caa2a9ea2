package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/dispatch/sandbox/toolchain"
	"sentinel/internal/environ"
)

// programPaths hold programs and libraries, and tell the linker of them.
var programPaths = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /etc/ld.so.cache /etc/ld-musl-*`)

// limitPaths tell a build how many processors and how much memory it has.
var limitPaths = []string{"/sys/devices/system/cpu", "/sys/fs/cgroup"}

// etcNames are the parts of /etc that builds need. The rest, where services keep
// their keys and operators their tokens, is left out.
var etcNames = strings.Fields(`alternatives passwd group nsswitch.conf hosts resolv.conf
	services protocols localtime os-release mime.types fonts
	java java-* maven php R mono
	ssl/certs ssl/cert.pem ssl/ca-bundle.pem ssl/openssl.cnf pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf
	pki/ca-trust/extracted pki/java ca-certificates/extracted crypto-policies`)

// settingsFolders are the places among those shown where private files are kept.
var settingsFolders = []string{"/usr/local/etc", "/usr/local/ssl", "/usr/etc", "/etc/pki/tls/certs", "/etc/maven", "/etc/php"}

// certificateVariables name files and folders of TLS roots.
var certificateVariables = strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
	CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO NIX_SSL_CERT_FILE npm_config_cafile`)

func (l layout) showMatches(prefix string, patterns []string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(prefix + pattern)
		for _, path := range paths {
			l.show(path, readOnly)
		}
	}
}

// showSystem adds the system, with name resolution and TLS roots.
func (l layout) showSystem(env environ.Map) {
	l.showMatches("", slices.Concat(programPaths, limitPaths))
	l.showMatches("/etc/", etcNames)
	for _, name := range certificateVariables {
		for _, path := range filepath.SplitList(env[name]) {
			if filepath.IsAbs(path) {
				l.show(path, readOnly)
			}
		}
	}
	l.showTool("/usr/etc")
	l.showTool("/usr/local")
	for _, dir := range settingsFolders {
		l.hidePrivate(dir)
	}
	if os.Geteuid() == 0 {
		// Root needs no capability to write kernel settings.
		l["/proc/sys"] = mount{readOnly, "/proc/sys"}
	}
}

// forProgram returns no more than one of the system's programs needs, with all
// that l hides still hidden.
func (l layout) forProgram(path string) layout {
	bare := layout{}
	// On some systems sh is a link through /etc/alternatives.
	bare.showMatches("", append([]string{path, "/usr/bin/sh", "/bin/sh"}, programPaths...))
	for place, m := range l {
		if m.kind == hidden || m.kind == masked {
			bare[place] = m
		}
	}
	return bare
}

func (l layout) showToolchains(tools toolchain.Set) {
	for _, path := range tools.Paths {
		l.showTool(path)
		// This hook of pyenv's fails every pip install when the shims are read-only.
		l.hide(path + "/pyenv.d/exec/pip-rehash.bash")
	}
	if tools.CargoConfig != "" {
		// CARGO_HOME has moved, but Cargo also looks in every folder above the project.
		l["/.cargo/config.toml"] = mount{readOnly, tools.CargoConfig}
	}
}

// showTool shows path read-only, without the credentials in it.
func (l layout) showTool(path string) {
	l.show(path, readOnly)
	for _, secret := range toolchain.Secrets(path) {
		l.hide(secret)
	}
}

// hidePrivate hides what not everyone may read below dir.
func (l layout) hidePrivate(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err != nil || info.Mode()&0o004 != 0 {
			return nil
		}
		l.hide(path)
		if entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
}
