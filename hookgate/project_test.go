package hookgate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinel/hookgate"
	"sentinel/internal/testenv"
)

const (
	configFile  = ".crosslink/hook-config.json"
	issueFile   = ".crosslink/.active-issue"
	xedantFile  = ".xedant/hooks.yml"
	tabnineFile = ".tabnine/agent/settings.json"
	relaxed     = `{"tracking_mode": "relaxed", "comment_discipline": "off"}`
)

type files map[string]string

// project is a folder with rules, in which the gate is called in-process.
type project struct {
	t          testing.TB
	root, home string
	// args come before every call's own.
	args []string
}

// newProject also makes the root the working folder. Its name has a space, as
// people's folders do.
func newProject(t testing.TB, content files) *project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &project{t: t, root: filepath.Join(base, "my app"), home: filepath.Join(base, "home")}
	must(t, os.Mkdir(p.root, 0o755))
	p.write(content)
	t.Chdir(p.root)
	t.Setenv("HOME", p.home)
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("TABNINE_CLI_SYSTEM_SETTINGS_PATH", filepath.Join(base, "system.json"))
	for _, name := range []string{"HOOKGATE_AGENT", "HOOKGATE_IN_HOOK", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "TABNINE_PROJECT_DIR"} {
		t.Setenv(name, "")
	}
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *project) write(content files) {
	p.t.Helper()
	for name, text := range content {
		path := filepath.Join(p.root, name)
		must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(p.t, os.WriteFile(path, []byte(text), 0o755))
	}
}

// read returns a file's text, or "" if it does not exist.
func (p *project) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.root, name))
	return string(data)
}

// payload returns a real agent's captured payload, moved into the project, with
// fields set from pairs of path and text.
func (p *project) payload(name string, fields ...string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(testenv.Root(), "hookgate", "testdata", "payloads", name+".json"))
	must(p.t, err)
	payload := strings.ReplaceAll(string(data), `"/repo`, `"`+p.root)
	fields = append([]string{"session_id", "one"}, fields...)
	for i := 0; i < len(fields); i += 2 {
		payload, err = sjson.Set(payload, fields[i], fields[i+1])
		must(p.t, err)
	}
	return payload
}

func (p *project) send(name string, fields ...string) answer {
	p.t.Helper()
	return p.run(p.payload(name, fields...))
}

func (p *project) bash(command string) answer {
	p.t.Helper()
	return p.send("claude-PreToolUse-Bash", "tool_input.command", command)
}

func (p *project) edit(path string) answer {
	p.t.Helper()
	if !filepath.IsAbs(path) {
		path = p.root + "/" + path
	}
	return p.send("claude-PreToolUse-Write", "tool_input.file_path", path)
}

func (p *project) run(stdin string, args ...string) answer {
	var stdout, stderr bytes.Buffer
	code := hookgate.Main(append(p.args[:len(p.args):len(p.args)], args...), strings.NewReader(stdin), &stdout, &stderr)
	return answer{p.t, code, stdout.String(), stderr.String()}
}

type answer struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

func (a answer) get(path string) string { return gjson.Get(a.stdout, path).String() }

func (a answer) context() string { return a.get("hookSpecificOutput.additionalContext") }

func (a answer) expect(ok bool, want string) answer {
	a.t.Helper()
	if !ok {
		a.t.Errorf("want %s; got exit code %d\nstdout: %.600s\nstderr: %.600s", want, a.code, a.stdout, a.stderr)
	}
	return a
}

func (a answer) blocks(reason string) answer {
	a.t.Helper()
	return a.expect(a.code == 2 && strings.Contains(a.stderr, reason), "a block that says "+reason)
}

// passes also checks that the call is left to the agent's own permissions.
func (a answer) passes() answer {
	a.t.Helper()
	return a.expect(a.code == 0 && a.get("hookSpecificOutput.permissionDecision") == "" && a.get("decision") == "", "a pass with no decision")
}

func (a answer) silent() answer {
	a.t.Helper()
	return a.expect(a.code == 0 && a.stdout == "" && a.stderr == "", "a silent pass")
}

func (a answer) grants() answer {
	a.t.Helper()
	return a.expect(a.code == 0 && a.get("hookSpecificOutput.permissionDecision") == "allow", "a grant")
}

func (a answer) reminds(text string) answer {
	a.t.Helper()
	return a.expect(a.code == 0 && strings.Contains(a.context(), text), "a reminder that says "+text)
}

func (a answer) prints(text string) answer {
	a.t.Helper()
	return a.expect(a.code == 0 && strings.Contains(a.stdout, text), "output that says "+text)
}
