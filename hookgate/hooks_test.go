package hookgate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// hooksOn returns Tabnine settings with one definition, which has the further
// fields and the hooks.
func hooksOn(event, fields string, hooks ...string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{%s "hooks": [%s]}]}}`, event, fields, strings.Join(hooks, ","))
}

func command(line string, fields ...string) string {
	return fmt.Sprintf(`{%s "type": "command", "command": %q}`, strings.Join(fields, ""), line)
}

func TestXedantDenyRulesHoldForEveryAgent(t *testing.T) {
	p := newProject(t, files{xedantFile: `
preToolUse:
  Bash:
    - {type: deny, pattern: npm run build, message: Builds are automatic}
    - {type: deny, pattern: 'rm\s+-rf', regex: true}
  Write:
    - {type: deny, pattern: '/new\.txt$', regex: true, message: Not that file}
  mcp__demo__.*:
    - {type: deny, pattern: '.*', message: No demo}
userPromptSubmit:
  "*":
    - {type: deny, pattern: password, message: No passwords}
`})
	for _, call := range []string{"claude-PreToolUse-Bash", "claude-PreToolUse-Monitor", "codex-PreToolUse-Bash", "gemini-BeforeTool-run_shell_command"} {
		p.send(call, "tool_input.command", "cd web && npm run build --prod").blocks("Builds are automatic (.xedant/hooks.yml:4)")
	}
	p.bash(`npm  run "build"`).blocks("Builds are automatic")
	p.bash("NPM RUN BUILD").silent()
	p.bash("RM  -RF x").blocks("denied pattern")
	for _, call := range []string{"claude-PreToolUse-Write", "codex-PreToolUse-apply_patch", "gemini-BeforeTool-write_file"} {
		p.send(call).blocks("Not that file")
	}
	p.edit("other.txt").silent()
	p.send("claude-PreToolUse-mcp__demo__echo").blocks("No demo")
	p.send("gemini-BeforeTool-mcp_demo_echo").blocks("No demo")
	p.send("gemini-BeforeAgent", "prompt", "my password is").blocks("No passwords")
	// With no crosslink config, its defaults do not apply.
	p.bash("git push").silent()
}

func TestDenyPatternsSeePathsFromTheProject(t *testing.T) {
	p := newProject(t, files{xedantFile: "preToolUse:\n  Write:\n    - {type: deny, regex: true, pattern: ^secrets/}"})
	p.edit("secrets/key").blocks("^secrets/")
	p.send("gemini-BeforeTool-write_file", "tool_input.file_path", "./secrets/key").blocks("^secrets/")
	p.send("codex-PreToolUse-apply_patch", "tool_input.command", "*** Add File: secrets/key\n").blocks("^secrets/")
	p.edit("docs/secrets/key").silent()
}

func TestXedantHooksGetClaudesPayload(t *testing.T) {
	p := newProject(t, files{xedantFile: `
preToolUse:
  Write:
    - {type: execute, command: 'cat > "$CLAUDE_PROJECT_DIR/seen"'}
userPromptSubmit:
  - {type: execute, command: echo Mind the style guide}
`})
	p.send("gemini-BeforeTool-write_file").silent()
	want := fmt.Sprintf(`["PreToolUse","Write","%s/new.txt"]`, p.root)
	if got := gjson.Get(p.read("seen"), "[hook_event_name,tool_name,tool_input.file_path]").Raw; got != want {
		t.Errorf("the hook saw %s; want %s", got, want)
	}
	p.send("gemini-BeforeAgent").reminds("Mind the style guide")
}

func TestTabnineHooksGetTabninesPayload(t *testing.T) {
	for _, c := range []struct{ call, event, matcher, fields, want string }{
		{"claude-PreToolUse-Bash", "BeforeTool", "run_shell", "tool_name,tool_input.command", `"run_shell_command","echo hi"`},
		{"claude-PreToolUse-NotebookEdit", "BeforeTool", "write_file|replace", "tool_name,tool_input.file_path", `"replace","ROOT/n.ipynb"`},
		{"claude-PreToolUse-mcp__demo__echo", "BeforeTool", "^mcp_demo_.*", "tool_name", `"mcp_demo_echo"`},
		{"codex-PreToolUse-apply_patch", "BeforeTool", "write_file", "tool_input.file_path,tool_input.content", `"ROOT/new.txt","one\n"]` + `["BeforeTool","ROOT/DOC.md","bye\n"`},
		{"claude-PostToolUse-Bash", "AfterTool", ".*", "tool_response.llmContent", `"hi"`},
		{"claude-PostToolUseFailure-Bash", "AfterTool", "", "tool_response.error.message", `"Exit code 3"`},
		{"claude-UserPromptSubmit", "BeforeAgent", "ignored", "prompt", `"do it"`},
		{"claude-Stop", "AfterAgent", "", "prompt_response", `"done"`},
		{"codex-SessionStart", "SessionStart", "startup", "source", `"startup"`},
		{"gemini-BeforeTool-write_file", "BeforeTool", "write_file", "tool_name", `"write_file"`},
		{"claude-SessionStart", "SessionStart", "start", "", ""},
		{"claude-PreToolUse-Bash", "BeforeTool", "^shell", "", ""},
	} {
		t.Run(c.call, func(t *testing.T) {
			p := newProject(t, files{tabnineFile: hooksOn(c.event, fmt.Sprintf(`"matcher": %q,`, c.matcher), command("tee -a $TABNINE_PROJECT_DIR/seen >/dev/null"))})
			p.send(c.call).passes()
			got, want := "", ""
			gjson.ForEachLine(p.read("seen"), func(payload gjson.Result) bool {
				got += payload.Get("[hook_event_name," + c.fields + "]").Raw
				return true
			})
			if c.want != "" {
				want = fmt.Sprintf("[%q,%s]", c.event, strings.ReplaceAll(c.want, "ROOT", p.root))
			}
			if got != want {
				t.Errorf("the hook saw %s; want %s", got, want)
			}
		})
	}
}

func TestHooksAnswers(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	hook := func(line string) { p.write(files{tabnineFile: hooksOn("BeforeTool", "", command(line))}) }
	for line, reason := range map[string]string{
		"echo $((6*7)) >&2; exit 2": "this: 42",
		"exit 2":                    "gave no reason",
		`echo '{"decision":"deny","reason":"not today"}'`:                                             "this: not today",
		`echo hello; echo '{"decision":"block"}'`:                                                     "refused",
		`echo '{"continue":false,"stopReason":"time out"}'`:                                           "turn: time out",
		`echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}'`: "this: no",
		`echo '{"hookSpecificOutput":{"tool_input":{"command":"git push"}}}'`:                         "blocked_git_commands",
	} {
		hook(line)
		p.bash("ls").blocks(reason)
	}

	hook(`echo '{"decision":"allow","hookSpecificOutput":{"permissionDecision":"allow","additionalContext":"take care"}}'`)
	p.bash("ls").passes().reminds("take care")
	p.bash("git push").blocks("blocked_git_commands")

	hook(`echo '{"hookSpecificOutput":{"tool_input":{"command":"ls -l"}}}'`)
	p.bash("ls").passes().prints(`"updatedInput":{"command":"ls -l","description":"step"}`)
	p.send("gemini-BeforeTool-run_shell_command").passes().prints(`"tool_input":{"command":"ls -l"`)
	p.send("codex-PreToolUse-Bash").blocks("ls -l")

	hook(`echo '{"decision":"ask","reason":"sure?"}'`)
	p.bash("ls").prints(`"permissionDecision":"ask"`)
	p.send("codex-PreToolUse-Bash").blocks("sure?")

	hook("echo oops >&2; exit 1")
	p.bash("ls").passes().prints("exited with code 1. oops")
}

func TestHookWithNoAnswerWarnsAPersonAndStopsAnAgent(t *testing.T) {
	for hook, cause := range map[string]string{
		command("sleep 600 & wait", `"timeout": "100",`): "timeout of 100ms",
		command("./missing"):                             "could not be started",
		command("head -c 2000000 /dev/zero"):             "more than 1 MiB",
	} {
		p := newProject(t, files{tabnineFile: hooksOn("BeforeTool", "", hook)})
		p.bash("ls").passes().prints(cause)
		t.Setenv("HOOKGATE_AGENT", "1")
		p.bash("ls").blocks(cause)
	}
}

func TestParallelHooksRunAtOnce(t *testing.T) {
	// Each end of a named pipe waits for the other.
	p := newProject(t, files{tabnineFile: hooksOn("BeforeTool", "",
		command("mkfifo pipe; echo $WORD > pipe", `"env": {"WORD": "met"},`), command("mkfifo pipe; cat pipe > seen"))})
	p.bash("ls").passes().expect(p.read("seen") == "met\n", "the hooks to meet")
}

func TestSequentialHooksSeeRewritesAndStopAtARefusal(t *testing.T) {
	p := newProject(t, files{tabnineFile: hooksOn("BeforeTool", `"sequential": true,`,
		command(`echo '{"hookSpecificOutput":{"tool_input":{"command":"pwd"}}}'`),
		command("cat > seen; exit 2", `"name": "second",`), command("echo ran > third"))})
	p.bash("ls").blocks(`"second"`).
		expect(gjson.Get(p.read("seen"), "tool_input.command").Str == "pwd", "the second hook to see the rewrite").
		expect(p.read("third") == "", "no third hook")
}

func TestNoHookRunsTwice(t *testing.T) {
	const count = "echo >> count"
	p := newProject(t, files{
		configFile:               relaxed,
		tabnineFile:              hooksOn("BeforeTool", "", command(count, `"name": "count",`), command("/gone/hookgate")),
		"../home/" + tabnineFile: hooksOn("BeforeTool", `"matcher": "shell",`, command(count, `"name": "count",`)),
		xedantFile:               "preToolUse:\n  Bash:\n    - {type: execute, command: '" + count + "'}",
	})
	runs := func(want int, call string, fields ...string) {
		t.Helper()
		p.write(files{"count": ""})
		a := p.send(call, fields...).passes()
		a.expect(len(p.read("count")) == want && !strings.Contains(a.stdout, "gone"), fmt.Sprint(want, " runs"))
	}
	runs(1, "claude-PreToolUse-Bash")
	runs(1, "gemini-BeforeTool-run_shell_command")
	runs(0, "gemini-BeforeTool-run_shell_command", "transcript_path", p.home+"/.tabnine/agent/tmp/chat.json")

	p.write(files{xedantFile: "", "../home/" + tabnineFile: "", tabnineFile: hooksOn("beforeTool", "", command(count))})
	runs(1, "gemini-BeforeTool-run_shell_command", "transcript_path", p.home+"/.tabnine/agent/tmp/chat.json")

	p.write(files{".claude/settings.local.json": hooksOn("PreToolUse", `"matcher": "Bash",`, command(count))})
	runs(0, "claude-PreToolUse-Bash")
	runs(1, "claude-PreToolUse-Monitor")

	t.Setenv("HOOKGATE_IN_HOOK", "1")
	runs(0, "codex-PreToolUse-Bash")
}

func TestHookUnderTwoToolsSeesEveryFileOfAPatch(t *testing.T) {
	p := newProject(t, files{xedantFile: "preToolUse:\n  Write: &guard [{type: execute, command: 'grep -Eo \"(new|old)[.]txt\" >> seen'}]\n  Edit: *guard"})
	p.send("codex-PreToolUse-apply_patch", "tool_input.command", "*** Add File: new.txt\n*** Update File: old.txt\n").
		silent().expect(p.read("seen") == "new.txt\nold.txt\n", "a run for each file")
}

func TestDenyRulesAsPeopleTypeThem(t *testing.T) {
	p := newProject(t, files{xedantFile: "preToolUse:\n  Edit, Write | Read:\n    - type: deny\n      pattern: |\n        cle\u0301s/\n"})
	p.edit("cl\u00e9s/a").blocks("denied pattern")
	p.edit("cle\u0301s/a").blocks("denied pattern")
	p.edit("cles/a").silent()
}

func TestNotificationIsTranslated(t *testing.T) {
	p := newProject(t, files{tabnineFile: hooksOn("Notification", `"matcher": "ToolPermission",`, command("grep -o ToolPermission"))})
	p.run(`{"hook_event_name": "Notification", "notification_type": "permission_prompt"}`).prints(`"ToolPermission\n`)
	p.run(`{"hook_event_name": "Notification", "notification_type": "idle_prompt"}`).silent()
}

func TestHooksConfigNeverSwitchesOffThePolicy(t *testing.T) {
	p := newProject(t, files{configFile: relaxed, "../home/" + tabnineFile: hooksOn("BeforeTool", "", command("true", `"name": "mine", "description": "Does nothing",`))})
	p.bash("ls").prints("hookgate ran mine (Does nothing)")
	for _, switches := range []string{`"notifications": false`, `"enabled": false`, `"disabled": ["mine", "hookgate"]`} {
		p.write(files{tabnineFile: `{"hooksConfig": {` + switches + `}}`})
		p.bash("ls").silent()
		p.bash("git push").blocks("git push")
	}
}

func TestOnlyStepsThatCanBeRefusedAre(t *testing.T) {
	p := newProject(t, files{tabnineFile: hooksOn("SessionStart", "", command("exit 2"))})
	p.send("claude-SessionStart").prints("refused")
	p.write(files{tabnineFile: hooksOn("AfterAgent", "", command("echo Run the tests >&2; exit 2"))})
	p.send("claude-Stop").blocks("Run the tests")
}

func TestModelHooksPassThroughForGemini(t *testing.T) {
	p := newProject(t, files{tabnineFile: hooksOn("BeforeToolSelection", "", command(`echo '{"hookSpecificOutput":{"toolConfig":{"mode":"NONE"}}}'`))})
	p.send("gemini-BeforeAgent", "hook_event_name", "BeforeToolSelection").prints(`"toolConfig":{"mode":"NONE"}`)
}
