package hookgate_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinel/hookgate"
	"sentinel/hookgate/channel"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// dispatch freezes the project's rules as the daemon does, and makes later
// calls those of a dispatched agent. heard ends the run and returns what the
// runner was told.
func (p *project) dispatch(adjust func(*hookgate.Policy)) (heard func() []channel.Message) {
	t := p.t
	t.Helper()
	cfg, err := config.Load(p.root)
	must(t, err)
	frozen, err := hookgate.Freeze(cfg)
	must(t, err)
	// The runner gets the policy through its spec file.
	spec, err := json.Marshal(frozen)
	must(t, err)
	var policy hookgate.Policy
	must(t, json.Unmarshal(spec, &policy))
	policy.Workspace = p.root
	if adjust != nil {
		adjust(&policy)
	}

	// A socket's path must be short.
	dir, err := os.MkdirTemp("/tmp", "gate")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	file, socket := filepath.Join(dir, "policy.json"), filepath.Join(dir, "channel")
	must(t, policy.Write(file))
	var messages []channel.Message
	listener, err := channel.Listen(socket, func(m channel.Message) { messages = append(messages, m) })
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p.args = []string{"--policy", file, "--channel", socket}
	return func() []channel.Message {
		must(t, listener.Close())
		return messages
	}
}

func TestDispatchedAgentReportsToItsRunnerAndWritesNothing(t *testing.T) {
	p := newProject(t, files{configFile: `{"comment_discipline": "required", "agent_overrides": {"tracking_mode": "strict", "gated_git_commands": ["git commit"]}}`})
	heard := p.dispatch(nil)
	p.write(files{configFile: "the agent's own edit"})

	p.send("claude-SessionStart").reminds(strings.Join(p.args, " ") + " note --kind")
	p.bash("make").grants()
	p.bash("git reset --hard").blocks("git reset --hard")
	p.bash("git commit -m x").blocks("no plan note")
	p.bash("/bin/hookgate " + strings.Join(p.args, " ") + " note --kind plan x").grants()
	p.run("", "note", "--kind", "plan", "fix", "it").prints("Recorded")
	p.bash("git commit -m x").grants()
	p.send("claude-PostToolUse-Bash").silent()

	var got []string
	for _, m := range heard() {
		got = append(got, string(m.Kind)+" "+m.Subject)
		if m.Kind == channel.Note && m.Text != "fix it" || m.Kind == channel.Denial && !strings.Contains(m.Text, "refused") {
			t.Errorf("wrong text in %+v", m)
		}
	}
	want := []string{
		"live SessionStart", "beat Bash", "beat Bash", "denial git reset --hard", "beat Bash", "denial git commit -m x",
		"beat Bash", "note plan", "beat Bash", "beat Bash",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the runner heard %q; want %q", got, want)
	}
	must(t, fs.WalkDir(os.DirFS(p.root), ".", func(path string, _ fs.DirEntry, err error) error {
		if path != "." && !strings.HasPrefix(configFile, path) {
			t.Errorf("the gate wrote %s in the workspace", path)
		}
		return err
	}))

	p.bash("git reset --hard").blocks("git reset --hard")
	a := p.run("", "note", "--kind", "result", "lost")
	a.expect(a.code == 1 && strings.Contains(a.stderr, "reach the runner"), "an error once the runner is gone")
}

func TestAllowedToolsAdmitButLiftNoBlock(t *testing.T) {
	p := newProject(t, files{
		configFile:  `{"kickoff": {"allowed_tools": ["mcp__demo__echo", "WebSearch", "Bash(git reset *)", "Write(.claude/**)", "Bash(npm *)"]}}`,
		xedantFile:  "preToolUse:\n  Bash:\n    - {type: deny, pattern: npm run build}",
		".mcp.json": `{"mcpServers": {"demo": {"command": "demo", "env": {"KEY": "hunter2"}}, "other": {"command": "other"}}}`,
	})
	p.dispatch(func(policy *hookgate.Policy) {
		if got, want := string(policy.MCPConfig()), `{"mcpServers":{"demo":{"command":"demo","env":{"KEY":"hunter2"}}}}`; got != want {
			t.Errorf("the servers are %s; want %s", got, want)
		}
		if got := strings.Join(policy.Tools(), ","); got != "Bash,Read,Edit,Write,Glob,Grep,WebSearch" {
			t.Errorf("the tools are %s", got)
		}
	})
	if copied, _ := os.ReadFile(p.args[1]); strings.Contains(string(copied), "hunter2") {
		t.Error("the gate's copy of the policy holds a server's secret")
	}
	p.send("claude-PreToolUse-StructuredOutput").grants()
	p.send("claude-PreToolUse-mcp__demo__echo").grants()
	p.send("claude-PreToolUse-mcp__demo__echo", "tool_name", "WebSearch").grants()
	p.send("claude-PreToolUse-mcp__demo__echo", "tool_name", "mcp__demo__drop").blocks("kickoff.allowed_tools")
	p.send("claude-PreToolUse-mcp__demo__echo", "tool_name", "CronCreate").blocks("kickoff.allowed_tools")
	p.bash("git reset --hard").blocks("blocked_git_commands")
	p.bash("npm run build").blocks("denied pattern")
	p.edit(".claude/settings.json").blocks("protected")
}

func TestDispatchedFileToolsStayInScope(t *testing.T) {
	p := newProject(t, files{configFile: `{}`, "docs/guide.md": "", "src/main.go": ""})
	for link, target := range map[string]string{
		"docs/code": "../src", "docs/dangling": p.home + "/new", "docs/rules": "../" + configFile, "docs/loop": "loop", "docs/alias": "guide.md",
	} {
		must(t, os.Symlink(target, filepath.Join(p.root, link)))
	}
	p.dispatch(func(policy *hookgate.Policy) { policy.Scope = scope.Scope{Paths: []string{"docs"}} })
	for _, path := range []string{"docs/guide.md", "docs/new/deep/page.md", "docs/alias", "src/../docs/x"} {
		p.edit(path).grants()
	}
	for path, reason := range map[string]string{
		"src/main.go":         "outside this task's paths",
		"docs/code/main.go":   "outside this task's paths",
		"docs/code/../top.md": "outside this task's paths",
		"docs/dangling":       "outside the workspace",
		"docs/loop":           "outside the workspace",
		"../sibling":          "outside the workspace",
		p.args[1]:             "outside the workspace",
		"docs/rules":          "protected",
		".git/config":         "belongs to git",
	} {
		p.edit(path).blocks(reason)
	}
	p.send("gemini-BeforeTool-write_file", "cwd", p.root+"/docs").prints(`"decision":"allow"`)
	p.send("gemini-BeforeTool-write_file").blocks("outside this task's paths")
	p.send("codex-PreToolUse-apply_patch", "tool_input.command", "*** Update File: docs/guide.md\n  *** Move to: src/x\n").blocks("src/x")
}

func TestReviewerOnlyReads(t *testing.T) {
	p := newProject(t, files{configFile: `{"kickoff": {"allowed_tools": ["mcp__demo"]}}`})
	p.dispatch(func(policy *hookgate.Policy) { policy.ReadOnly = true })
	p.bash("git diff HEAD~1 | head -50").grants()
	p.send("claude-PreToolUse-Write", "tool_name", "Read").grants()
	p.send("claude-PreToolUse-StructuredOutput").grants()
	p.bash("sed -n '1,200p' a.go; nl -ba a.go; git diff $(git merge-base main HEAD)").grants()
	p.bash("sed -n 1p -i a.go").blocks("only reads")
	p.bash("rg --pre ./change x").blocks("only reads")
	p.bash("cat a > b").blocks("only reads")
	p.bash("git commit -m x").blocks("only reads")
	p.edit("main.go").blocks("changes no files")
	p.send("claude-PreToolUse-mcp__demo__echo").blocks("not open")
}

func TestDispatchedAgentWithABrokenPolicyIsNotLive(t *testing.T) {
	p := newProject(t, files{configFile: `{}`})
	heard := p.dispatch(nil)
	must(t, os.WriteFile(p.args[1], []byte(`{"gate": `), 0o600))
	p.send("claude-SessionStart").blocks("policy.json")
	p.bash("ls").blocks("policy.json")
	if slices.ContainsFunc(heard(), func(m channel.Message) bool { return m.Kind == channel.Live }) {
		t.Error("the gate said that it was live")
	}
}

func TestFrozenHooksRunInTheWorkspace(t *testing.T) {
	p := newProject(t, files{configFile: `{}`, tabnineFile: hooksOn("BeforeTool", "", command("cat $TABNINE_PROJECT_DIR/why >&2; exit 2", `"timeout": 90000,`))})
	p.write(files{"../clone/why": "from the clone"})
	p.dispatch(func(policy *hookgate.Policy) {
		policy.Workspace = filepath.Join(p.root, "../clone")
		if timeout := policy.HookTimeout(); timeout.Seconds() <= 90 {
			t.Errorf("the agent waits %v for a hook that may take 90s", timeout)
		}
	})
	p.write(files{tabnineFile: `{"hooksConfig": {"enabled": false}}`})
	p.bash("ls").blocks("from the clone")
}

func TestFreezeRefusesBrokenRules(t *testing.T) {
	p := newProject(t, files{configFile: `{}`, xedantFile: "preToolUse:\n  Bash: deny"})
	cfg, err := config.Load(p.root)
	must(t, err)
	if _, err := hookgate.Freeze(cfg); err == nil || !strings.Contains(err.Error(), xedantFile+":2") {
		t.Errorf("Freeze returned %v; want the file and line", err)
	}
}
