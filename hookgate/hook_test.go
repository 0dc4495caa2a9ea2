package hookgate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/hookgate"
	"sentinel/hookgate/dialect"
)

func TestUnreadablePayloadBlocks(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	for payload, cause := range map[string]string{
		"":                                 "not JSON",
		`{"hook_event_name": "PreTool`:     "not JSON",
		strings.Repeat("[", 1<<20):         "max depth",
		`[]`:                               "no hook_event_name",
		`{"hook_event_name":"PreToolUse"}`: "no tool_name",
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":["git","push"]}}`: "tool_input.command",
		`{"hook_event_name":"BeforeTool","tool_name":"write_file"}`:                                   "tool_input.file_path",
		p.payload("codex-PreToolUse-apply_patch", "tool_input.command", "no patch"):                   "names no file",
	} {
		p.run(payload).blocks(cause)
	}
	p.run("\ufeff" + p.payload("claude-PreToolUse-Bash") + "\r\n").silent()
	p.run(`{"hook_event_name": "SomethingNew"}`).silent()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestEndlessPayloadIsRefusedAtTheLimit(t *testing.T) {
	newProject(t, files{configFile: relaxed})
	read := 0
	var stderr bytes.Buffer
	code := hookgate.Main(nil, readerFunc(func(p []byte) (int, error) { read += len(p); return len(p), nil }), &stderr, &stderr)
	answer{t, code, "", stderr.String()}.blocks("16 MiB").expect(read == dialect.MaxPayload+1, "no reading past the limit")
}

func TestPanicBlocksWithItsCause(t *testing.T) {
	var stderr bytes.Buffer
	code := hookgate.Main(nil, readerFunc(func([]byte) (int, error) { panic("out of cheese") }), &stderr, &stderr)
	answer{t, code, "", stderr.String()}.blocks("out of cheese")
}

func TestFolderWithNoConfigIsLeftAlone(t *testing.T) {
	p := newProject(t, files{"../home/" + tabnineFile: hooksOn("BeforeTool", "", `{"type": "command", "command": "exit 2"}`)})
	p.bash("git push").silent()
	p.send("claude-PreToolUse-Bash", "cwd", p.home+"/notes").silent()
	p.send("claude-SessionStart").silent()
	p.run("not JSON").silent()
	if entries, _ := os.ReadDir(p.root); len(entries) > 0 {
		t.Errorf("the gate wrote %v", entries)
	}
}

func TestBrokenRulesBlockAllButTheirRepair(t *testing.T) {
	for file, c := range map[string]struct{ text, place string }{
		configFile:  {"{\n\"tracking_mode\": }", configFile + ":2"},
		xedantFile:  {"preToolUse:\n  Bash:\n    - {type: deny, regex: true, pattern: '('}", xedantFile + ":3"},
		tabnineFile: {"{\n\n\"hooks\": [", tabnineFile + ":3"},
	} {
		t.Run(file, func(t *testing.T) {
			p := newProject(t, files{configFile: `{}`})
			p.write(files{file: c.text})
			p.bash("ls").blocks(c.place)
			p.edit("main.go").blocks(c.place)
			p.edit(file).silent()
			p.send("claude-PreToolUse-Write", "tool_name", "Read", "tool_input.file_path", filepath.Join(p.root, file)).silent()
			p.send("gemini-BeforeTool-write_file", "tool_input.file_path", file).silent()
			p.send("codex-PreToolUse-apply_patch", "tool_input.command", "*** Update File: "+file+"\n*** Add File: other\n").blocks(c.place)
			p.bash("hookgate validate").silent()
			p.bash("hookgate validate 2>&1 | head").silent()
			p.send("codex-PreToolUse-Bash", "tool_input.command", "cat -n "+file).silent()
			p.bash("cat main.go").blocks(c.place)
			p.bash("cat " + file + " > copy").blocks(c.place)
			p.bash("cat " + file + "; make").blocks(c.place)
			p.send("claude-UserPromptSubmit").reminds(c.place)
			p.send("claude-Stop").silent()

			t.Setenv("HOOKGATE_AGENT", "1")
			p.edit(file).blocks("Only a person")
		})
	}
}

func FuzzHook(f *testing.F) {
	p := newProject(f, files{configFile: `{"intervention_tracking": false}`, xedantFile: "preToolUse:\n  '*':\n    - {type: deny, pattern: secret}"})
	for _, name := range []string{"claude-PreToolUse-Bash", "claude-PostToolUse-Bash", "codex-PreToolUse-apply_patch", "gemini-BeforeTool-mcp_demo_echo", "gemini-BeforeAgent"} {
		f.Add(p.payload(name, "cwd", ""))
	}
	f.Fuzz(func(t *testing.T, payload string) {
		a := p.run(payload)
		a.t = t
		a.expect(!strings.Contains(a.stderr, "fault of its own"), "no panic")
		if a.code == 0 {
			a.passes()
		} else {
			a.blocks("hookgate refused")
		}
	})
}
