package hookgate_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPolicyOrder(t *testing.T) {
	const noIssue, blocked = "active issue", "blocked_git_commands"
	for _, c := range []struct{ command, withoutIssue, withIssue string }{
		{"git push", blocked, blocked},
		{"git branch -D old", blocked, blocked},
		{"git commit -m x && git push", blocked, blocked},
		{"git commit -m x", noIssue, ""},
		{"git status", "", ""},
		{"cd sub && git log | head -3", "", ""},
		{"lsof", noIssue, ""},
		{"ls && rm x", noIssue, ""},
		{"echo hi > file", noIssue, ""},
		{"hookgate work 7", "", ""},
		{"hookgate -h", "", ""},
		{"/opt/bin/sentinel hookgate work --done", "", ""},
		{"cd sub && hookgate note --kind plan 'git push later'", "", ""},
		{"hookgate work 7 && rm x", noIssue, ""},
		{"hookgate log > file", noIssue, ""},
		{"hookgate work $(git push)", blocked, blocked},
		{"hookgate sync --remove", noIssue, ""},
		{"echo 'open", "cannot be checked", "cannot be checked"},
	} {
		t.Run(c.command, func(t *testing.T) {
			p := newProject(t, files{configFile: `{"comment_discipline": "off"}`})
			for _, want := range []string{c.withoutIssue, c.withIssue} {
				if want == "" {
					p.bash(c.command).silent()
				} else {
					p.bash(c.command).blocks(want)
				}
				p.write(files{issueFile: "\ufeff#7\r\n"})
			}
		})
	}
}

func TestTrackingModesCoverEveryAgentsEdits(t *testing.T) {
	for _, call := range []string{"claude-PreToolUse-Write", "claude-PreToolUse-NotebookEdit", "claude-PreToolUse-Monitor", "codex-PreToolUse-apply_patch", "gemini-BeforeTool-write_file"} {
		t.Run(call, func(t *testing.T) {
			p := newProject(t, files{configFile: `{"tracking_mode": "strict"}`})
			p.send(call).blocks("work ISSUE")
			p.write(files{configFile: `{"tracking_mode": "normal"}`})
			p.send(call).passes()
			p.write(files{configFile: relaxed})
			p.send(call).silent()
		})
	}
}

func TestStrictModeLeavesAlone(t *testing.T) {
	p := newProject(t, files{configFile: `{}`})
	p.send("claude-PreToolUse-Write", "tool_name", "Read").silent()
	p.send("claude-PreToolUse-mcp__demo__echo").silent()
	p.edit(p.home + "/.claude/plans/plan.md").silent()
	p.edit(p.home + "/.claude/../.bashrc").blocks("active issue")
}

func TestGatedCommandNeedsAnIssueEvenWhenRelaxed(t *testing.T) {
	newProject(t, files{configFile: relaxed}).bash("git commit -m x").blocks("needs an active issue")
}

func TestEveryShellToolIsJudged(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	for _, call := range []string{"claude-PreToolUse-Bash", "claude-PreToolUse-Monitor", "codex-PreToolUse-Bash", "gemini-BeforeTool-run_shell_command"} {
		p.send(call, "tool_input.command", "git push").blocks(`"git push"`)
		p.send(call, "tool_input.command", "make").silent()
	}
}

func TestWholeTreeByItsAbsolutePath(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	p.bash("git restore '" + p.root + "'").blocks("git restore .")

	restore := "git restore '" + p.root + "/src'"
	p.bash(restore).silent()
	p.send("claude-PreToolUse-Bash", "cwd", p.root+"/src", "tool_input.command", restore).blocks("git restore .")
	p.send("claude-PreToolUse-Bash", "cwd", p.root+"/src/lib", "tool_input.command", restore).blocks("git restore .")
	p.send("gemini-BeforeTool-run_shell_command", "tool_input.dir_path", "src", "tool_input.command", restore).blocks("git restore .")
}

func TestBareShellIsRefusedOnlyForCodex(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	p.send("codex-PreToolUse-Bash", "tool_input.command", "bash").blocks("cannot be checked")
	p.send("codex-PreToolUse-Bash", "tool_input.command", "bash -c make").silent()
	p.bash("bash").silent()
}

func TestWhoIsAnAgent(t *testing.T) {
	for name, become := range map[string]func(*testing.T, *project) (cwd string){
		"variable": func(t *testing.T, p *project) string { t.Setenv("HOOKGATE_AGENT", "1"); return p.root },
		"role": func(_ *testing.T, p *project) string {
			p.write(files{".crosslink/agent.json": `{"role": "agent"}`})
			return p.root
		},
		"worktree": func(_ *testing.T, p *project) string { return p.root + "/.claude/worktrees/fix/sub" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{configFile: `{}`, ".crosslink/agent.json": `{"role": "driver"}`})
			p.bash("git push").blocks("git push")
			cwd := become(t, p)
			p.send("claude-PreToolUse-Bash", "cwd", cwd, "tool_input.command", "git push").silent()
			p.send("claude-PreToolUse-Bash", "cwd", cwd, "tool_input.command", "git push -f").blocks("git push -")
			p.send("claude-PreToolUse-Bash", "cwd", cwd, "tool_input.command", "hookgate sync --remove=true").blocks("only a person")
			p.send("claude-PreToolUse-Bash", "cwd", cwd, "tool_input.command", "hookgate sync").silent()
			p.send("claude-PreToolUse-Write", "cwd", cwd, "tool_input.file_path", "main.go").silent()
			p.send("claude-PreToolUse-Write", "cwd", cwd, "tool_input.file_path", filepath.Join(p.root, configFile)).blocks("only a person")
			must(t, os.Symlink("../mine.json", filepath.Join(p.root, ".crosslink/hook-config.local.json")))
			p.write(files{"mine.json": "{}"})
			p.send("claude-PreToolUse-Write", "cwd", cwd, "tool_input.file_path", p.root+"/mine.json").blocks("only a person")
		})
	}
}

func TestRulesFollowAnAgentThatLeavesItsProject(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	t.Setenv("CLAUDE_PROJECT_DIR", p.root)
	p.send("claude-PreToolUse-Bash", "cwd", p.home, "tool_input.command", "git push").blocks("git push")
}

func TestCrosslinkIsAskedOnlyWithoutTheFile(t *testing.T) {
	p := newProject(t, files{"bin/crosslink": "#!/bin/sh\necho \"$*\" >> asked\ncat status\n", "status": "Session #3\nWorking on: (none)\n"})
	p.write(files{configFile: `{"crosslink_binary": "` + p.root + `/bin/crosslink"}`})
	p.bash("git status").silent()
	p.edit("a").blocks("active issue")
	p.write(files{"status": "Session #3\nWorking on: #12 Fix the parser\n"})
	p.edit("a").silent()
	p.write(files{configFile: `{}`})
	p.write(files{"../home/.cargo/bin/crosslink": "#!/bin/sh\necho Working on: 4\n"})
	p.run("", "work").prints("issue 4")
	t.Setenv("PATH", p.root+"/bin:/usr/bin:/bin")
	p.run("", "work").prints("issue 12")
	p.write(files{issueFile: "5"})
	p.edit("a").silent()
	if got := p.read("asked"); got != "session status\nsession status\nsession status\n" {
		t.Errorf("crosslink was asked:\n%s", got)
	}
}

func TestCommentDiscipline(t *testing.T) {
	p := newProject(t, files{configFile: `{"comment_discipline": "encouraged"}`, issueFile: "7"})
	p.bash("git commit -m x").reminds("no plan note")
	p.bash("gh issue close 7").reminds("no result note")

	p.write(files{configFile: `{"comment_discipline": "required"}`})
	p.bash("git commit -m x").blocks("note --kind plan")
	p.bash("crosslink issue close 7").blocks("note --kind result")
	p.bash("crosslink close 8").blocks("--issue 8")
	for _, closing := range []string{"gh -R o/r issue close 7", "gh issue close -R o/r2 -c 1.2 7", "crosslink -q issue close 7", `gh issue close "$N"`, "gh issue close https://example.com/o/r/issues/7"} {
		p.bash(closing).blocks(`note --kind result "TEXT"`)
	}
	p.bash("gh issue close --help").silent()
	p.bash("hookgate note -kind=plan 'do it' && git commit -m x").silent()
	p.bash("hookgate work --done").silent()
	p.bash("hookgate note --kind plan 'do it' && git commit -m x").silent()

	p.run("", "note", "--kind", "decision", "no plan").prints("Recorded")
	p.bash("git commit -m x").blocks("no plan note")
	p.run("", "note", "--kind", "plan", "do it").prints("Recorded")
	p.bash("git commit -m x").silent()
	p.bash("crosslink issue comment 7 'it works' --kind result").silent()
	p.bash("crosslink issue close 7").silent()

	p.write(files{issueFile: "77"})
	p.bash("git commit -m x").blocks("no plan note")
}
