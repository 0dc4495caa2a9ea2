// Package service describes one checkout's daemon to systemd or launchd. It
// writes files and never runs a service manager, and no secret passes through it.
package service

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/template"
	"unicode"

	"github.com/google/renameio/v2"

	"sentinel/orchestrator/statedir"
)

//go:embed *.tmpl
var templates embed.FS

// Manager is a service manager.
type Manager string

const (
	Systemd Manager = "systemd"
	Launchd Manager = "launchd"
)

// Native returns this system's manager.
func Native() Manager {
	if runtime.GOOS == "darwin" {
		return Launchd
	}
	return Systemd
}

// Service is the daemon of one checkout. The templates read its fields.
type Service struct {
	Manager Manager
	// Name is unique to the checkout.
	Name          string
	Root, Program string
	// File is the service's definition, and Secrets holds its tokens and keys.
	File, Secrets string
	// Log is where launchd puts the daemon's output.
	Log string
	Env map[string]string
}

// For returns the service that runs this program in root, and finds the same
// tools and state as this process.
func For(manager Manager, root string) (Service, error) {
	program, programErr := os.Executable()
	home, homeErr := os.UserHomeDir()
	env, envErr := inherited()
	if err := errors.Join(programErr, homeErr, envErr); err != nil {
		return Service{}, err
	}
	name, settings := nameFor(root), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	s := Service{Manager: manager, Name: name, Root: root, Program: program, Env: env, Secrets: filepath.Join(settings, "sentinel", name+".env")}
	switch manager {
	case Systemd:
		s.File = filepath.Join(settings, "systemd", "user", name+".service")
	case Launchd:
		s.File, s.Log = filepath.Join(home, "Library", "LaunchAgents", name+".plist"), filepath.Join(home, "Library", "Logs", name+".log")
	default:
		return Service{}, fmt.Errorf("the manager is %q; use %s or %s", manager, Systemd, Launchd)
	}
	return s, nil
}

func inherited() (map[string]string, error) {
	env := map[string]string{}
	for _, name := range []string{"PATH", "XDG_STATE_HOME", "GH_REPO", "GH_HOST", "GITHUB_API_URL"} {
		// A URL with a user in it may hold a password.
		if value := os.Getenv(name); value != "" && (name != "GITHUB_API_URL" || !strings.Contains(value, "@")) {
			env[name] = value
		}
	}
	dir, err := statedir.Chosen()
	if dir != "" {
		env[statedir.Variable] = string(dir)
	}
	return env, err
}

func nameFor(root string) string {
	words := strings.FieldsFunc(filepath.Base(root), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%.50s-%x", strings.Join(append([]string{"sentinel"}, words...), "-"), sum[:3])
}

// Print writes the service's definition, or nothing if a value cannot be put in it.
func (s Service) Print(w io.Writer) error {
	t := template.Must(template.New("").Funcs(escapes()).ParseFS(templates, string(s.Manager)+".tmpl"))
	var definition bytes.Buffer
	if err := t.ExecuteTemplate(&definition, string(s.Manager)+".tmpl", s); err != nil {
		if bad, ok := errors.AsType[unwritable](err); ok {
			return bad
		}
		return err
	}
	_, err := definition.WriteTo(w)
	return err
}

// Install writes the definition, and a form for the secrets unless one is there.
func (s Service) Install() error {
	var definition bytes.Buffer
	if err := s.Print(&definition); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.File), 0o755), os.MkdirAll(filepath.Dir(s.Secrets), 0o700)); err != nil {
		return err
	}
	if _, err := os.Lstat(s.Secrets); errors.Is(err, fs.ErrNotExist) {
		form, _ := templates.ReadFile("secrets.tmpl")
		if err := os.WriteFile(s.Secrets, form, 0o600); err != nil {
			return err
		}
	}
	return renameio.WriteFile(s.File, definition.Bytes(), 0o644, renameio.WithTempDir(filepath.Dir(s.File)))
}

// Uninstall removes the definition, and keeps the secrets.
func (s Service) Uninstall() error {
	// Enabling made this link, and systemd cannot disable a unit whose file is gone.
	if s.Manager == Systemd {
		link := filepath.Join(filepath.Dir(s.File), "default.target.wants", filepath.Base(s.File))
		if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Remove(s.File)
}

// Start returns the commands that start an installed service, now and at boot or login.
func (s Service) Start() string {
	if s.Manager == Launchd {
		return fmt.Sprintf("  launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/%s.plist\n", s.Name)
	}
	return fmt.Sprintf("  systemctl --user daemon-reload\n  systemctl --user enable --now %s\n  loginctl enable-linger  # keeps it running after you log out\n", s.Name)
}

// Stop returns the commands that stop an uninstalled service.
func (s Service) Stop() string {
	if s.Manager == Launchd {
		return fmt.Sprintf("  launchctl bootout gui/$(id -u)/%s\n", s.Name)
	}
	return fmt.Sprintf("  systemctl --user stop %s\n  systemctl --user daemon-reload\n", s.Name)
}
