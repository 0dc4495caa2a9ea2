package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/hookgate"
	"sentinel/hookgate/channel"
	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

// bench is a project with rules in all three formats, and the gate synced.
type bench struct {
	root string
	env  []string
}

func newBench(b *testing.B) bench {
	p := bench{b.TempDir(), []string{"HOME=" + b.TempDir(), "PATH=/usr/bin:/bin"}}
	write(b, p.root, map[string]string{
		".crosslink/.active-issue": "7\n",
		".crosslink/hook-config.json": `{
			"tracking_mode": "strict",
			"blocked_git_commands": ["git push", "git merge", "git rebase", "git reset", "git checkout .", "git clean", "gh pr merge"],
			"allowed_bash_prefixes": ["git status", "git diff", "git log", "go test", "go vet", "ls", "echo"],
			"agent_overrides": {"tracking_mode": "relaxed", "agent_test_commands": ["go test ./..."]},
			"sentinel": {"enabled": true, "schedule": "@every 10s"}}`,
		".xedant/hooks.yml": `preToolUse:
  Bash:
    - {type: deny, pattern: npm run build, message: Builds are automatic}
    - {type: deny, pattern: npm run dev, message: The server is running}
    - {type: deny, pattern: 'rm\s+-rf', regex: true, message: Remove files by name}
userPromptSubmit: {}`,
		".tabnine/agent/settings.json": `{"hooks": {"BeforeTool": [{"matcher": "write_file|replace", "hooks": [{"type": "command", "command": "./check"}]}]}}`,
	})
	p.time(b, "", nil, "hookgate", "sync")
	return p
}

type cost struct{ wall, cpu time.Duration }

// time runs a program to its end, with a file as its input.
func (p bench) time(b *testing.B, input string, env []string, program string, args ...string) cost {
	cmd := exec.Command(filepath.Join(bin, program), args...)
	cmd.Dir, cmd.Env = p.root, append(env, p.env...)
	if input != "" {
		f, err := os.Open(input)
		check(b, err)
		defer f.Close()
		cmd.Stdin = f
	}
	start := time.Now()
	check(b, cmd.Run())
	return cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

func (p bench) payload(b *testing.B, event, command string) (file string) {
	quoted, err := json.Marshal(command)
	check(b, err)
	dir := b.TempDir()
	write(b, dir, map[string]string{"payload": fmt.Sprintf(
		`{"session_id":"s","transcript_path":"/t.jsonl","cwd":%q,"permission_mode":"default","hook_event_name":%q,"tool_name":"Bash","tool_input":{"command":%s}}`,
		p.root, event, quoted)})
	return filepath.Join(dir, "payload")
}

// dispatch returns the flags of a dispatched agent whose runner listens.
func (p bench) dispatch(b *testing.B) []string {
	cfg, err := config.Load(p.root)
	check(b, err)
	policy, err := hookgate.Freeze(cfg)
	check(b, err)
	policy.Workspace = p.root
	file, socket := filepath.Join(bin, "policy"), filepath.Join(bin, "channel")
	check(b, policy.Write(file))
	listener, err := channel.Listen(socket, func(channel.Message) {})
	check(b, err)
	b.Cleanup(func() { listener.Close() })
	return []string{"--policy", file, "--channel", socket}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// compare runs the two in turn, so that both meet the same load, and reports the
// ratio of their medians. On a busy machine, that of CPU time is the steadier.
func compare(b *testing.B, floor, subject func() cost) {
	var walls, cpus [2][]time.Duration
	for b.Loop() {
		for i, c := range []cost{floor(), subject()} {
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return float64(times[len(times)/2])
	}
	b.ReportMetric(median(walls[1]), "ns/op")
	b.ReportMetric(median(walls[0]), "floor-ns")
	b.ReportMetric(median(walls[1])/median(walls[0]), "x-floor")
	b.ReportMetric(median(cpus[1])/median(cpus[0]), "x-floor-cpu")
}

// BenchmarkCall measures the whole process against a Go program that does nothing.
func BenchmarkCall(b *testing.B) {
	check(b, testenv.Build(bin, "./cmd/hookgate/testdata/nothing"))
	p := newBench(b)
	for _, c := range []struct {
		name, event string
		env, args   []string
	}{
		{"person", "PreToolUse", nil, nil},
		{"agent", "PreToolUse", []string{"HOOKGATE_AGENT=1"}, nil},
		{"dispatched", "PreToolUse", nil, p.dispatch(b)},
		{"person-after-tool", "PostToolUse", nil, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			input := p.payload(b, c.event, "cd app && git status --short && go test ./... | tail -20")
			compare(b,
				func() cost { return p.time(b, input, c.env, "nothing") },
				func() cost { return p.time(b, input, c.env, "hookgate", c.args...) })
		})
	}
}

// BenchmarkPeer measures cc-safety-net, which make bench installs, on the same
// call. The gate is its floor.
func BenchmarkPeer(b *testing.B) {
	p := newBench(b)
	node, err := filepath.Rel(bin, testenv.Tool(b, "node"))
	check(b, err)
	peer := filepath.Join(testenv.Root(), ".tools/peers/node_modules/.bin/cc-safety-net")
	input := p.payload(b, "PreToolUse", "cd app && git status --short && go test ./... | tail -20")
	compare(b,
		func() cost { return p.time(b, input, nil, "hookgate") },
		func() cost { return p.time(b, input, nil, node, peer, "hook", "--claude-code") })
}

// BenchmarkHeredoc measures a call with a heredoc of 1 MB against one of 100 kB.
// A ratio of 10 or less is linear.
func BenchmarkHeredoc(b *testing.B) {
	p := newBench(b)
	call := func(lines int) func() cost {
		input := p.payload(b, "PreToolUse", "cat > notes <<EOF\n"+strings.Repeat("never git push from $HOME, says the fifty-byte row\n", lines)+"EOF")
		return func() cost { return p.time(b, input, nil, "hookgate") }
	}
	compare(b, call(2_000), call(20_000))
}
