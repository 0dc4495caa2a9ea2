package orchestrator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sentinel/dispatch/mirror"
	"sentinel/dispatch/playbook"
	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/folder"
	"sentinel/internal/git"
	"sentinel/internal/scope"
	"sentinel/orchestrator/core"
)

// settings are what govern the runs of one repository.
type settings struct {
	config    config.Config
	playbooks playbook.Set
	policy    hookgate.Policy
	read      time.Time
}

func readSettings(cfg config.Config) (_ *settings, err error) {
	s := &settings{config: cfg, read: time.Now()}
	// A run's copy may travel to a fleet, and an address can hold a token.
	s.config.Sentinel.Repos, s.config.External, s.config.Warnings, s.config.Unknown = nil, config.External{}, nil, nil
	if s.playbooks, err = playbook.Load(cfg.Root); err != nil {
		return nil, err
	}
	s.policy, err = hookgate.Freeze(cfg)
	return s, err
}

func (s *settings) playbook(label string) core.Playbook {
	book := s.playbooks.For(label)
	return core.Playbook{
		Proof: book.Proof, Model: book.Model, Timeout: book.Timeout, Level: book.Verify,
		Scope: scope.Scope{Paths: book.Paths, TestPaths: s.config.Verifying.TestPaths},
	}
}

// readRemoteSettings takes the gate's policy, the commands and the playbooks
// from a repository's default branch. The rest is the operator's.
func readRemoteSettings(ctx context.Context, m *mirror.Mirror, operator config.Config) (*settings, error) {
	if err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	dir, err := m.Scratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Remove(dir) }() // Tidy gets what is left
	_, tip := m.Default()
	if err := extractRules(ctx, git.Bare(m.Dir()), tip, dir); err != nil {
		return nil, err
	}
	theirs, err := config.LoadRules(dir)
	if err != nil {
		return nil, err
	}
	cfg := operator
	cfg.Root, cfg.People, cfg.Agents, cfg.Commands = dir, theirs.People, theirs.Agents, theirs.Commands
	cfg.Verifying.TestPaths, cfg.Kickoff.AllowedTools = theirs.Verifying.TestPaths, theirs.Kickoff.AllowedTools
	s, err := readSettings(cfg)
	if err != nil {
		return nil, err
	}
	s.config.Root = operator.Root
	return s, nil
}

const (
	maxRuleFiles     = 200
	maxRuleFileBytes = 1 << 20
)

// extractRules writes a commit's rule files into dir. A link is refused, since
// it could name any file on this machine.
func extractRules(ctx context.Context, repo git.Repo, commit, dir string) error {
	listing, err := repo.Run(ctx, "ls-tree", "-r", "-l", "-z", commit, "--", config.Dir, ".xedant", ".tabnine", ".mcp.json")
	if err != nil {
		return err
	}
	count := 0
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		fields := strings.Fields(about) // mode, type, id, size
		if len(fields) != 4 || !slices.ContainsFunc(ruleFiles, matches) {
			continue
		}
		size, _ := strconv.Atoi(fields[3])
		if count++; !strings.HasPrefix(fields[0], "100") || size > maxRuleFileBytes || count > maxRuleFiles {
			return fmt.Errorf("%s: rule files must be plain files, at most %d of up to %d bytes each", name, maxRuleFiles, maxRuleFileBytes)
		}
		var content bytes.Buffer
		if err := repo.Pipe(ctx, nil, &content, "cat-file", "blob", fields[2]); err != nil {
			return err
		}
		target := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, content.Bytes(), 0o600)); err != nil {
			return err
		}
	}
	return nil
}
