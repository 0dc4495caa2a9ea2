package xedant

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sentinel/hookgate/userhook"
)

func load(t *testing.T, text string) (userhook.Set, []userhook.Problem) {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".xedant"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, File), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(root)
}

func TestFileAsXedantSavesItMeansTheSame(t *testing.T) {
	want, _ := load(t, "preToolUse:\n  Bash:\n    - type: deny\n      pattern: make\n      regex: true\n      message: No\n")
	got, problems := load(t, "\ufeffPreToolUse:\r\n  Bash:\r\n  - Type: Deny\r\n    Command:\r\n    Pattern: make\r\n    Message: No\r\n    Regex: \"True\"\r\nUserPromptSubmit: {}\r\n")
	if len(want.Denials) != 1 || !reflect.DeepEqual(got, want) || problems != nil {
		t.Errorf("got %+v and %v; want %+v", got, problems, want)
	}
}

func TestAliasesShareRules(t *testing.T) {
	set, problems := load(t, "preToolUse:\n  Edit: &files\n    - &env {type: deny, pattern: .env}\n  Write: *files\n  Read: [*env]\n  Grep:\n    - {<<: *env, pattern: .key}\n")
	if len(set.Denials) != 4 || set.Denials[3].Pattern != ".key" || problems != nil {
		t.Errorf("got %+v and %v", set, problems)
	}
}

func TestEmptyFileHasNoRules(t *testing.T) {
	for _, text := range []string{"", "# none\n", "---\n", "preToolUse:\n  Bash:\n"} {
		if set, problems := load(t, text); set.Denials != nil || problems != nil {
			t.Errorf("%q gave %+v and %v", text, set, problems)
		}
	}
}

func TestARuleThatWouldBeLostIsFatal(t *testing.T) {
	const bash = "preToolUse:\n  Bash:\n"
	for text, want := range map[string]string{
		"- deny":                ":1: the file must hold keys",
		bash + "\t- type: deny": ":3: YAML is not indented with tabs",
		bash + "    - type:\u00a0deny\n      pattern: a": ":3: this line has a no-break space",
		"```yaml\n" + bash:                           ":1: a Markdown fence",
		bash + "    type: deny":                      ":3: hooks must be a list",
		bash + "    - make":                          ":3: a hook must hold keys",
		bash + "    - type: denny":                   `:3: type is "denny"`,
		bash + "    - type: deny":                    ":3: the deny hook has no pattern",
		bash + "    - type: execute":                 ":3: the execute hook has no command",
		bash + "    - pattern: [a-z]":                ":3: pattern must be text",
		bash + "    - regex: maybe":                  `:3: regex is "maybe"`,
		bash + "    - {regex: on, pattern: '(?!a)'}": "look-around",
		"preToolUse:\n  (Bash: []":                   ":2: error parsing regexp",
		strings.Repeat("#", maxBytes+1):              "larger than",
	} {
		_, problems := load(t, text)
		found := false
		for _, p := range problems {
			found = found || p.Fatal && strings.Contains(p.Error(), want)
		}
		if !found {
			t.Errorf("%.60q gave %v; want %s", text, problems, want)
		}
	}
}

func TestEveryDocumentCounts(t *testing.T) {
	const rule = "---\npreToolUse: {Bash: [{type: deny, pattern: make}]}\n"
	if set, problems := load(t, rule+rule+"---\n"); len(set.Denials) != 2 || problems != nil {
		t.Errorf("got %+v and %v", set, problems)
	}
}

func TestPatternCopiedFromAWebPageGetsAWarning(t *testing.T) {
	for pattern, want := range map[string]string{"npm\u00a0run": "no-break space", "“npm run”": "curly quotes"} {
		_, problems := load(t, "preToolUse:\n  Bash:\n    - type: deny\n      pattern: "+pattern)
		if len(problems) != 1 || problems[0].Fatal || !strings.Contains(problems[0].Text, want) {
			t.Errorf("%q gave %v", pattern, problems)
		}
	}
}
