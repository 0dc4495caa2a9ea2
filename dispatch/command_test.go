package dispatch_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/git/gittest"
)

func TestCommandAgentSucceeds(t *testing.T) {
	t.Parallel()
	f := setUp(t, "")
	script := filepath.Join(t.TempDir(), "agent.sh")
	write(script, `
echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git push --force"}}' | "$SENTINEL_GATE" >/dev/null || echo "refused with $?"
"$SENTINEL_GATE" note --kind decision "42 it is" >&2
echo >> "$0" || echo "the script is read-only"
echo "only for the log" >&2
echo "$(cat "$SENTINEL_PROMPT_FILE") $SENTINEL_ISSUE $SENTINEL_ATTEMPT $SENTINEL_MODEL $(cat "$HOME/set-up")"
`+fix)
	f.job.Command = []string{"sh", script}
	f.job.Config.Commands.Setup = []string{`echo installed > "$HOME/set-up"`}
	pool := f.pool()
	r := f.start(f.ctx, pool, id)
	v := r.wait()

	f.expect(v, verdict.Succeeded, "")
	if want := "refused with 2\nthe script is read-only\nMake the answer 42. 7 1 claude-sonnet-4-6 installed"; v.Summary != want {
		t.Errorf("summary %q, want %q", v.Summary, want)
	}
	if v.Evidence.Grade != verdict.Tested || v.Parent != f.job.Parent || f.bundled(v, "answer") != "42" {
		t.Errorf("verdict %+v", v)
	}
	f.contains(r.notice(verdict.Denied).Subject, "git push --force")
	f.contains(strings.Join(v.Notes, "\n"), "decision: 42 it is")

	pool.Release(id)
	f.contains(read(pool.LogPath(id)), "only for the log", "[denied] git push --force", "Outcome: succeeded")
	if _, err := os.Stat(filepath.Join(filepath.Dir(pool.LogPath(id)), "work")); err == nil {
		t.Error("Release left the workspace")
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script  string
		change  func(*dispatch.Job)
		outcome verdict.Outcome
		fault   verdict.Fault
		reason  string
		kept    string
	}{
		"exit status": {script: "echo 40 > answer; exit 3", outcome: verdict.GaveUp, reason: "exit status 3", kept: "40"},
		"no change":   {script: "echo All fixed.", outcome: verdict.NoChange, reason: "changed nothing"},
		"wrong fix":   {script: "echo 43 > answer", outcome: verdict.ChecksFailed, kept: "43"},
		"missing program": {
			change:  func(j *dispatch.Job) { j.Command = []string{"no-such-agent"} },
			outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "sentinel.default_agent.command",
		},
		"missing script": {
			change:  func(j *dispatch.Job) { j.Command = []string{"./agent.sh"} },
			outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "no program ./agent.sh",
		},
		"missing interpreter": {
			script: "#!/no/such/shell\n", outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "No such file",
		},
		"missing interpreter, no sandbox": {
			script: "#!/bin/sh\r\n", change: func(j *dispatch.Job) { j.Config.Sandbox.Command = config.NoSandbox },
			outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "no such file",
		},
		"no time to start": {script: fix, change: func(j *dispatch.Job) { j.Timeout = 1 }, outcome: verdict.TimedOut},
		"failing set-up": {
			script: fix, change: func(j *dispatch.Job) { j.Config.Commands.Setup = []string{"exit 4"} },
			outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "`exit 4` failed",
		},
		"endless set-up": {
			script: fix, change: func(j *dispatch.Job) {
				j.Config.Commands.Setup, j.Config.Verifying.Timeout = []string{"sleep 999"}, 100*time.Millisecond
			},
			outcome: verdict.Infrastructure, fault: verdict.Launch, reason: "timeout_minutes",
		},
		"missing test program": {
			script: fix, change: func(j *dispatch.Job) { j.Config.Commands.Test = []string{"no-such-runner"} },
			outcome: verdict.Infrastructure, fault: verdict.Missing, reason: "agent_test_commands", kept: "42",
		},
		"unknown commit": {
			script: fix, change: func(j *dispatch.Job) { j.Parent = strings.Repeat("1", 40) },
			outcome: verdict.Infrastructure, fault: verdict.Launch,
		},
		"low disk": {
			script: fix, change: func(j *dispatch.Job) { j.Config.Sentinel.Retention.MinFreeBytes = math.MaxInt64 },
			outcome: verdict.Infrastructure, fault: verdict.Disk, reason: "min_free_gb",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, c.script)
			if strings.HasPrefix(c.script, "#!") {
				f.job.Command = []string{filepath.Join(t.TempDir(), "agent")}
				write(f.job.Command[0], c.script)
			}
			if c.change != nil {
				c.change(&f.job)
			}
			v := f.run()
			f.expect(v, c.outcome, c.fault)
			f.contains(v.Reason, c.reason)
			if v.Repairs != 0 || (v.Commit == "") != (c.kept == "") || c.kept != "" && f.bundled(v, "answer") != c.kept {
				t.Errorf("want the work %q kept and no repairs, got %+v", c.kept, v)
			}
		})
	}
}

func TestScriptOfTheRepositoryIsTheAgent(t *testing.T) {
	t.Parallel()
	f := setUp(t, "")
	f.add(gittest.Files{"tools/agent": "#!/bin/sh\n" + fix})
	f.job.Command, f.job.Level = []string{"tools/agent"}, config.Thorough
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	f.contains(strings.Join(v.Evidence.Warnings, "\n"), "the command harness has no reviewer")
}

func TestSetUpResidueIsNotTheAgentsWork(t *testing.T) {
	t.Parallel()
	setup := []string{"echo made | tee lock edited >> CLAUDE.md"}
	idle := setUp(t, "true")
	idle.job.Config.Commands.Setup = setup
	idle.expect(idle.run(), verdict.NoChange, "")

	f := setUp(t, "echo more >> edited; "+fix)
	f.job.Seed = f.repo.Commit("Add a test", gittest.Files{"seeded": "from the earlier run"})
	f.job.Config.Commands.Setup = setup
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	if got := strings.Join(v.Evidence.Files, " "); got != "answer edited seeded" || f.bundled(v, "edited") != "made\nmore" {
		t.Errorf("the change holds %s", got)
	}
}

func TestAdmittedTokenIsMaskedAndNotCommitted(t *testing.T) {
	t.Parallel()
	f := setUp(t, `echo "$NPM_TOKEN" | tee token; `+fix)
	f.options.Environ = append(f.options.Environ, "NPM_TOKEN=decoy-registry-credential")
	f.job.Config.Sandbox.Env = append(f.job.Config.Sandbox.Env, "NPM_TOKEN")
	v := f.run()
	f.expect(v, verdict.ChecksFailed, "")
	f.contains(v.Summary, "[REDACTED]")
}

func TestPrepareErrorIsAMaskedLaunchFault(t *testing.T) {
	t.Parallel()
	f := setUp(t, fix)
	f.options.Secrets = []string{"hunter2-hunter2"}
	v := must(f.pool().Run(f.ctx, id, func(context.Context) (dispatch.Job, error) {
		return dispatch.Job{}, errors.New("fetch with hunter2-hunter2 failed")
	}, nil))
	f.expect(v, verdict.Infrastructure, verdict.Launch)
	f.contains(v.Reason, "fetch with [REDACTED] failed")
	f.expect(f.start(f.ctx, f.pool(), "../elsewhere").wait(), verdict.Infrastructure, verdict.Launch)
}

func TestTypedLineSteers(t *testing.T) {
	t.Parallel()
	f := setUp(t, "echo Looking around; "+ready+"; "+listen+`; cat "$SENTINEL_INBOX"; `+fix)
	pool := f.pool()
	r := f.start(f.ctx, pool, id)
	r.notice(verdict.Noted)
	// Another pane is the person's terminal.
	f.tmux(append([]string{"new-session", "-d", "-s", "person", "env", "TMUX="}, must(pool.AttachCommand(id)).Args...)...)
	if _, err := pool.AttachCommand(id[:3]); err == nil {
		t.Error("a prefix of the id names the run")
	}
	f.until("the pane shows the agent", func() bool {
		return strings.Contains(f.tmux("capture-pane", "-p", "-t", "=person:"), "    Looking around")
	})
	f.tmux("send-keys", "-t", "=person:", "never mind", "C-c", "C-d", "try 42 — naïvely", "Enter")

	v := r.wait()
	f.expect(v, verdict.Succeeded, "")
	f.contains(v.Summary, "The operator says: try 42 — naïvely")
	f.contains(r.notice(verdict.Steered).Text, "try 42")
	if err := pool.Say(id, "too late"); err == nil {
		t.Error("a run that has ended took a message")
	}
}

func TestSilentCommandIsNudged(t *testing.T) {
	t.Parallel()
	f := setUp(t, listen+`; cat "$SENTINEL_INBOX"; `+fix)
	f.options.Speed, f.job.Timeout = 3000, 3000*patient
	r := f.start(f.ctx, f.pool(), id)
	f.contains(r.wait().Summary, "continue")
	f.contains(r.notice(verdict.Nudged).Text, "5m0s; nudge 1 of 5")
}

func TestSecretsStayInMemoryAndOutputIsHarmless(t *testing.T) {
	t.Parallel()
	const token, key = "decoy-github-credential", "decoy-model-credential"
	// The agent gets the secrets in halves, as if it had found them somewhere.
	f := setUp(t, `leak() { printf 'decoy-%s-credential ' github model; printf '\033]0;title\007\n'; }
env; leak; leak >&2; "$SENTINEL_GATE" note --kind observation "$(leak)"; `+listen+`; echo 43 > answer`)
	f.job.Config.Commands.Test = []string{`printf 'decoy-%s-credential\033[2J\007' github; grep -qx 41 answer`}
	f.options.Environ = append(f.options.Environ, "GH_TOKEN="+token, "ANTHROPIC_API_KEY="+key)
	f.options.Secrets = []string{token}
	pool := f.pool()
	r := f.start(f.ctx, pool, id)
	r.notice(verdict.Noted)

	seen := map[string]string{"pane": f.tmux("capture-pane", "-p", "-S", "-"), "tmux": f.tmux("show-environment", "-g")}
	if runtime.GOOS == "linux" {
		for _, pid := range []int{f.pid("#{pane_pid}"), f.pid("#{pid}")} {
			proc := "/proc/" + strconv.Itoa(pid)
			seen[proc] = read(proc+"/environ") + read(proc+"/cmdline")
		}
	}
	if err := pool.Say(id, "go on"); err != nil {
		t.Fatal(err)
	}
	v := r.wait()
	f.expect(v, verdict.ChecksFailed, "")
	f.contains(v.Summary, "[REDACTED] [REDACTED]")
	_ = filepath.WalkDir(filepath.Dir(pool.LogPath(id)), func(path string, entry fs.DirEntry, _ error) error {
		if seen[path] = read(path); filepath.Dir(path) == filepath.Dir(pool.LogPath(id)) && entry.Name() != "stderr" {
			if must(entry.Info()).Mode()&0o077 != 0 {
				t.Errorf("%s is open to other users", path)
			}
			if entry.Name() != "work.bundle" && (strings.ContainsAny(seen[path], "\x1b\a") || strings.Contains(seen[path], `\u001b`)) {
				t.Errorf("%s holds a control character", path)
			}
		}
		return nil
	})
	for where, content := range seen {
		if strings.Contains(content, token) || strings.Contains(content, key) {
			t.Errorf("%s holds a secret", where)
		}
	}
}

func TestPreflightNamesAllThatIsMissing(t *testing.T) {
	cfg := config.Default()
	cfg.Sandbox.Command = "no-such-wrapper"
	t.Setenv("PATH", t.TempDir())
	err := dispatch.Preflight(t.Context(), cfg, nil)
	if err == nil {
		t.Fatal("nothing is missing")
	}
	(&fixture{t: t}).contains(err.Error(), "apt install git", "apt install tmux", "npm install -g", "ANTHROPIC_API_KEY", "no-such-wrapper")
}

func TestPreflightPasses(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Sentinel.Agent.Harness, cfg.Sentinel.Agent.Command = config.Command, []string{"sh"}
	cfg.Sentinel.Escalation.Harness = config.Command
	if err := dispatch.Preflight(t.Context(), cfg, nil); err != nil {
		t.Error(err)
	}
}
