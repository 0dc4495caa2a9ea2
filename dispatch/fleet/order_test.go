package fleet

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/git/gittest"
	"sentinel/internal/redact"
)

func TestOrdersThatMayNotTravel(t *testing.T) {
	const secret = "the-daemon's-<token>"
	secrets := redact.New(secret)
	for says, job := range map[string]dispatch.Job{
		"":                     {Prompt: secret, Config: config.Config{Sandbox: config.Sandbox{Command: secret}}},
		"spells out":           {Command: []string{"agent", "--key", secret}},
		"shorten the playbook": {Prompt: strings.Repeat("word ", maxOrderBytes/5)},
	} {
		if err := (order{Job: portable(job, secrets)}).check(secrets); (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}

func TestServerSecrets(t *testing.T) {
	repo := gittest.New(t, gittest.Files{".mcp.json": `{"mcpServers": {
		"a": {"env": {"API_KEY": "first-secret-value", "PATH": "/a/long/folder/name", "DB": "postgres://me:second-secret-value@db/x"}},
		"b": {"headers": {"Authorization": "Bearer third-secret-value"}, "env": {"TOKEN": "${FROM_ELSEWHERE}", "PASSWORD": "postgres"}}}}`})
	got := must(serverSecrets(repo.Dir))
	if slices.Sort(got); !slices.Equal(got, []string{"first-secret-value", "second-secret-value", "third-secret-value"}) {
		t.Errorf("got %q", got)
	}
}

func TestATaskCarriesOnlyWhatTheOriginLacks(t *testing.T) {
	noise := make([]byte, maxCarriedBytes+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	repo := gittest.New(t, gittest.Files{"large": string(noise)})
	carry := func() (source, int64, error) {
		s := must(findSource(t.Context(), dispatch.Job{Parent: repo.Head(), Config: config.Config{Root: repo.Dir}}))
		size, err := s.pack(t.Context(), filepath.Join(repo.Dir, ".git"), filepath.Join(t.TempDir(), "pack"))
		return s, size, err
	}
	if _, _, err := carry(); err == nil || !strings.Contains(err.Error(), "push them first") {
		t.Errorf("with no origin: %v", err)
	}

	repo.Origin()
	repo.Git("fetch", "--quiet", "origin")
	repo.Git("remote", "set-url", "origin", "https://me:token@git.invalid/a/b")
	pushed := []string{repo.Head()}
	if s, size, err := carry(); err != nil || size != 0 || !slices.Equal(s.needs, pushed) || s.origin != "https://git.invalid/a/b" {
		t.Errorf("when all is pushed: %+v, %d bytes, %v", s, size, err)
	}
	repo.Commit("More", gittest.Files{"small": "x"})
	if s, size, err := carry(); err != nil || size == 0 || size > 1000 || !slices.Equal(s.needs, pushed) {
		t.Errorf("with one commit more: %+v, %d bytes, %v", s, size, err)
	}
}
