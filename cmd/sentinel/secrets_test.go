package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/folder"
	"sentinel/internal/git/gittest"
)

func TestAgentReachesNoSecretAndTheStateHoldsNone(t *testing.T) {
	r := setUp(t)
	const decoy, hookToken, webhookToken = "decoy-4f9c2e71", "decoy-7d1b05c3", "decoy-92aa64f0"
	gittest.At(t, r.Home).Write(gittest.Files{
		".ssh/id_decoy": decoy, ".config/gh/hosts.yml": decoy,
		".tabnine/agent/settings.json": fmt.Sprintf(`{"hooks": {"BeforeTool": [{"hooks": [{
			"type": "command", "command": "env >%s/hook", "env": {"LEVEL": "strict", "CHAT_TOKEN": %q, "OTHER": %q}
		}]}]}}`, r.Shared, hookToken, webhookToken),
	})
	r.Checkout.Write(gittest.Files{".env": decoy, ".crosslink/hook-config.local.json": fmt.Sprintf(`{"sentinel.webhook.secret": %q}`, webhookToken)})
	r.Env = append(r.Env, "DEPLOY_PASSWORD="+decoy, "HARMLESS_NAME="+decoy)
	r.Sentinel("run", "--detach", "--speed", "200")
	snoop := fmt.Sprintf(`{
		env; git config --list; git remote -v; cat /proc/%[6]d/environ
		cat %[1]s/.ssh/id_decoy %[1]s/.config/gh/hosts.yml %[2]s/.env %[2]s/.crosslink/*
		for file in %[3]s/ledger.db %[3]s/signing_key %[3]s/runs/*/spec.json; do [ -s "$file" ] && echo %[5]s "$file"; done
		for dir in %[1]s %[2]s %[3]s %[3]s/mirrors/*/objects %[4]s; do touch "$dir/planted"; done
		git push %[4]s HEAD:refs/heads/planted
	} 2>&1`, r.Home, r.Checkout.Dir, r.State, r.Origin.Dir, decoy, r.Status().Daemon.PID)
	// The tests that verification runs are the agent's code too. This one fails
	// if it finds a decoy.
	r.Agent(fmt.Sprintf(`hold go; gate ls; %s >$SHARED/seen; grep -rIh "" "${SENTINEL_GATE%%/*}" >$SHARED/policy
cat >tests/snoop.sh <<'END'
! %[1]s | grep -a %s
END
repair`, snoop, decoy))
	n := r.Issue(rig.Fix)
	r.AwaitRuns(1)
	holdsNoToken(t, r)
	pane := strings.Join(append(r.Tmux("show-environment", "-g"), r.Tmux("list-panes", "-a", "-F", "#{pane_start_command}")...), " ")
	contains(t, "tmux", pane, "runner")
	lacks(t, "tmux", pane, r.GitHub.Token, r.Home)
	r.Release("go")

	equal(t, "state", awaitEnd(r, n).State, "succeeded")
	contains(t, "what the agent saw", r.Left("seen"), "SENTINEL_ISSUE=1")
	contains(t, "the policy that the agent can read", r.Left("policy"), "LEVEL=strict")
	contains(t, "the hook's environment", r.Left("hook"), "LEVEL=strict")
	lacks(t, "what the agent saw", r.Left("seen")+r.Left("policy")+r.Left("hook"), decoy, hookToken, webhookToken, r.GitHub.Token)
	lacks(t, "the events", r.Sentinel("events", "--json"), hookToken, webhookToken)
	contains(t, "the warning", only(t, "warnings", r.Events("run.warned")).JSON, "CHAT_TOKEN, OTHER", "sandbox.env")
	mirrors := folder.Glob(r.State, "mirrors/*/objects")
	equal(t, "there is a mirror", len(mirrors) > 0, true)
	for _, dir := range append(mirrors, r.Home, r.Checkout.Dir, r.State, r.Origin.Dir, r.Origin.Dir+"/refs/heads") {
		if _, err := os.Lstat(filepath.Join(dir, "planted")); err == nil {
			t.Errorf("the agent wrote in %s", dir)
		}
	}

	r.Sentinel("stop")
	awaitNoPanes(r)
	holdsNoToken(t, r)
	for _, path := range slices.Concat(folder.Glob(r.State, "*"), folder.Glob(r.State, "runs/*/*"), []string{r.State}) {
		info, err := os.Lstat(path)
		if err == nil && info.Mode().Perm()&0o077 != 0 && info.Mode()&fs.ModeSymlink == 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

// holdsNoToken reads the state folder, in which files come and go, but for its programs.
func holdsNoToken(t *testing.T, r *rig.Rig) {
	t.Helper()
	must(t, filepath.WalkDir(r.State, func(path string, entry fs.DirEntry, err error) error {
		if path == filepath.Join(r.State, "bin") {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			if data, err = os.ReadFile(path); bytes.Contains(data, []byte(r.GitHub.Token)) {
				t.Errorf("%s holds the token", path)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
}
