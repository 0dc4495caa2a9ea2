package orchestrator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"sentinel/internal/config"
	"sentinel/internal/folder"
	"sentinel/orchestrator/core"
)

// badReload is why the files with a fingerprint were turned down.
type badReload struct {
	fingerprint string
	cause       error
}

// Reload reads the settings again. Runs under way keep theirs, and after an
// error so does everything else. It returns the new settings' warnings.
func (e *Engine) Reload(ctx context.Context) ([]string, error) {
	if err := e.writable(); err != nil {
		return nil, err
	}
	e.reloading.Lock()
	defer e.reloading.Unlock()
	old := e.shift.Load()
	next, err := e.nextShift(ctx, old)
	if err != nil {
		e.badReload.Store(&badReload{fingerprint(old.Config.Root), err})
		return nil, fmt.Errorf("the last good config stays in force: %w", err)
	}
	next.reloaded = true
	err = e.loop.adjust(e.running, func() {
		e.shift.Store(next)
		e.loop.setRules(next.rules())
		close(old.over)
	})
	if err != nil {
		return nil, err
	}
	e.badReload.Store(nil)
	// A new model or key may be what a pause was waiting for.
	err = e.loop.submit(e.running, core.Started{})
	warnings, was, now := next.Warnings(), old.Config.Sentinel, next.Config.Sentinel
	if was.Listen != now.Listen {
		warnings = append(warnings, "sentinel.listen changes at the next start")
	}
	return warnings, err
}

func (e *Engine) nextShift(ctx context.Context, old *shift) (*shift, error) {
	if e.Mode != Daemon {
		return nil, errors.New("only a daemon reloads; this sentinel ends with its work")
	}
	cfg, err := config.Load(old.Config.Root)
	switch {
	case err != nil:
		return nil, err
	case !cfg.Sentinel.Enabled:
		return nil, errors.New("sentinel.enabled is now false; `sentinel stop` or `sentinel pause` does that")
	case cfg.Sentinel.Fleet != old.Config.Sentinel.Fleet:
		return nil, errors.New("sentinel.fleet has changed, which takes a restart")
	}
	p, err := Read(ctx, cfg, e.Dir, old.Speed)
	if err != nil {
		return nil, err
	}
	if err := e.check(ctx, p); err != nil {
		return nil, err
	}
	if old.account.Same(p.account) {
		p.account = old.account // it holds the rate limit's pause
	}
	state, err := e.journal.Load()
	if err != nil {
		return nil, err
	}
	return newShift(e, p, state.Global)
}

// ConfigNote says how the files differ from the settings in force, if they do.
func (e *Engine) ConfigNote() string {
	sh, bad := e.shift.Load(), e.badReload.Load()
	switch files := fingerprint(sh.Config.Root); {
	case files == sh.fingerprint:
		return ""
	case bad != nil && files == bad.fingerprint:
		return "the config was not reloaded, and the last good one is in force: " + sh.describe(bad.cause)
	}
	return "the config files differ from what is loaded; `sentinel reload` applies them"
}

// ruleFiles are where a repository keeps what governs its agents.
var ruleFiles = []string{config.File, config.Dir + "/playbooks/*.md", ".xedant/hooks.yml", ".tabnine/agent/settings.json", ".mcp.json"}

func fingerprint(root string) string {
	sum := sha256.New()
	for _, pattern := range append([]string{config.LocalFile}, ruleFiles...) {
		for _, path := range folder.Glob(root, pattern) {
			content, _ := os.ReadFile(path)
			fmt.Fprintf(sum, "%s %x\n", path, sha256.Sum256(content))
		}
	}
	return string(sum.Sum(nil))
}
