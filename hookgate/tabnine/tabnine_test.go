package tabnine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	project   = "project/.tabnine/agent/settings.json"
	user      = "home/.tabnine/agent/settings.json"
	system    = "system.json"
	extension = "home/.tabnine/agent/extensions/lint/hooks/hooks.json"
)

func load(t *testing.T, files map[string]string) Settings {
	t.Helper()
	base := t.TempDir()
	t.Setenv("HOME", filepath.Join(base, "home"))
	t.Setenv("TABNINE_CLI_SYSTEM_SETTINGS_PATH", filepath.Join(base, system))
	for name, text := range files {
		path := filepath.Join(base, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(base, "project"))
}

func layerWith(command, switches string) string {
	return fmt.Sprintf(`{"hooksConfig": {%s}, "hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": %q}]}]}}`, switches, command)
}

func TestLayers(t *testing.T) {
	for _, c := range []struct{ project, user, system, want string }{
		{"", "", "", "p u s e"},
		{`"disabled": ["u"]`, "", `"disabled": ["e"]`, "p s"},
		{"", `"enabled": false`, `"enabled": true`, ""},
		{`"enabled": "true"`, `"enabled": false`, "", "p u s e"},
	} {
		s := load(t, map[string]string{
			project: layerWith("p", c.project), user: layerWith("u", c.user), system: layerWith("s", c.system), extension: layerWith("e", `"enabled": false`),
		})
		var got []string
		for _, g := range s.Groups {
			got = append(got, g.Hooks[0].Command)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestHigherLayerDecidesNotifications(t *testing.T) {
	s := load(t, map[string]string{project: layerWith("p", `"notifications": true`), user: layerWith("u", `"notifications": false`)})
	if !s.Groups[1].Announce {
		t.Errorf("got %+v", s)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	s := load(t, map[string]string{project: "\ufeff{\r\n// mine\r\n" + `"theme": "dark", "hooks": {"enabled": true, "AfterTool": null, "BeforeTool": [
		{"matcher": null, "sequential": "true", "hooks": [{"type": "command", "command": "c", "timeout": "5000", "env": {"N": 1}},]}]}}`})
	if len(s.Problems) > 0 || len(s.Groups) != 1 {
		t.Fatalf("got %+v", s)
	}
	h := s.Groups[0].Hooks[0]
	if !s.Groups[0].Sequential || h.Timeout != 5*time.Second || !slices.Equal(h.Env, []string{"N=1"}) || h.Source != ".tabnine/agent/settings.json:4" {
		t.Errorf("got %+v", s.Groups[0])
	}
}

func TestExtensionKnowsItsFolder(t *testing.T) {
	h := load(t, map[string]string{strings.Replace(extension, "home", "project", 1): layerWith("${extensionPath}${/}run", "")}).Groups[0].Hooks[0]
	if h.Command != "${extensionPath}/run" || !strings.HasSuffix(h.Env[0], "/extensions/lint") {
		t.Errorf("got %+v", h)
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct {
		definition, want string
		fatal            bool
	}{
		{`{"matcher": "(", "hooks": []}`, "error parsing regexp", true},
		{`{"hooks": {}}`, "hooks must be a list", true},
		{`{"hooks": [], "sequential": 2}`, "use true or false", true},
		{`{"hooks": [{"type": "command", "command": "c", "timeout": "5s"}]}`, "milliseconds", true},
		{`{"hooks": [{"type": "command", "command": "c", "timeout": 5}]}`, "multiply by 1000", false},
		{`{"hooks": [{"type": "prompt", "command": "c"}]}`, "never runs", false},
		{`{"hooks": [], "match": "x"}`, `unknown key "match"`, false},
		{`{"matcher": "x"}`, `no "hooks" list`, false},
	} {
		problems := load(t, map[string]string{project: "{\"hooks\": {\"BeforeTool\": [\n" + c.definition + "]}}"}).Problems
		if len(problems) != 1 || problems[0].Fatal != c.fatal || !strings.Contains(problems[0].Error(), "json:2: ") || !strings.Contains(problems[0].Text, c.want) {
			t.Errorf("%s gave %+v", c.definition, problems)
		}
	}
}

func TestLetterCaseAndEmptyValuesLoseNoHook(t *testing.T) {
	const clean = `{"hooks": {"BeforeTool": [{"matcher": "m", "hooks": [{"type": "command", "command": "c"}]}]}}`
	for _, c := range []struct {
		old, typed string
		misspelt   bool
	}{
		{`{"hooks"`, `{"Hooks"`, true},
		{"BeforeTool", "beforeTool", true},
		{`"type"`, `"Type"`, true},
		{`: "command"`, `: "Command"`, true},
		{`"command":`, `"COMMAND":`, true},
		{`"type"`, `"timeout": "", "env": "", "type"`, false},
		{`{"hooks"`, `{"hooksConfig": {"enabled": "", "disabled": ""}, "hooks": {}, "hooks"`, false},
	} {
		s := load(t, map[string]string{project: strings.Replace(clean, c.old, c.typed, 1)})
		if len(s.Groups) != 1 || s.Groups[0].Hooks[0].Misspelt != c.misspelt || (len(s.Problems) > 0) != c.misspelt {
			t.Errorf("%s gave %+v", c.typed, s)
		}
	}
}

func TestMarkdownFenceIsNamed(t *testing.T) {
	if problems := load(t, map[string]string{project: "```json\n{}\n```"}).Problems; len(problems) != 1 || !strings.Contains(problems[0].Text, "a Markdown fence") {
		t.Errorf("got %+v", problems)
	}
}

func TestDisabledMatchesTheNameOrElseTheCommand(t *testing.T) {
	s := load(t, map[string]string{project: `{"hooksConfig": {"disabled": ["c"]}, "hooks": {"BeforeTool": [{"hooks": [
		{"type": "command", "command": "c"}, {"type": "command", "command": "d", "name": "c"}, {"type": "command", "command": "c", "name": "kept"}]}]}}`})
	if len(s.Groups) != 1 || len(s.Groups[0].Hooks) != 1 {
		t.Fatalf("got %+v", s)
	}
	if g := s.Groups[0]; g.Hooks[0].Name != "kept" || g.Hooks[0].Timeout != time.Minute || g.Sequential || !g.Announce {
		t.Errorf("the hook that is left, with its defaults: %+v", g)
	}
}
