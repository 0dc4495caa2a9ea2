package playbook

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

func load(t *testing.T, files map[string]string) (Set, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, Dir), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(root, Dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root)
}

func mustLoad(t *testing.T, files map[string]string) Set {
	t.Helper()
	set, err := load(t, files)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestFor(t *testing.T) {
	set := mustLoad(t, map[string]string{
		"Write Docs.MD": "\ufeff---\r\nPaths: [docs, '*.md']\r\nverify: CI\r\nmodel: small\r\ntimeout: \"45\"\r\n---\r\nWrite.\r\n",
		"replicate.md":  "Only the words differ.",
		"fix.md":        "---\ntimeout: 1h30m\nmodel:\n---\n",
		"repro.md":      "---\nproof: replicate\n---",
		"README.md":     "{{ not a playbook",
		".#fix.md":      "{{ an editor's lock file",
	})
	tests := []string{scope.Tests}
	for label, want := range map[string]Playbook{
		"agent-todo: replicate": {Name: "replicate", Proof: verdict.ProveFailure, Paths: tests},
		"a:b:FIX ":              {Name: "fix", Proof: verdict.ProveFix, Timeout: 90 * time.Minute},
		"repro":                 {Name: "repro", Proof: verdict.ProveFailure, Paths: tests},
		"bot: anything":         {Name: "general", Proof: verdict.ProveChecks},
		"bot: write docs": {
			Name: "write-docs", Proof: verdict.ProveChecks, Paths: []string{"docs", "*.md"}, Verify: config.CI, Model: "small", Timeout: 45 * time.Minute,
		},
	} {
		got := set.For(label)
		if got.instructions = nil; !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", label, got, want)
		}
	}
	if got := set.Names(); !slices.Equal(got, []string{"fix", "general", "replicate", "repro", "write-docs"}) {
		t.Errorf("names: %q", got)
	}
	expectParts(t, prompt(t, set.For("repro"), Input{}), "Do not fix it")
	expectParts(t, prompt(t, set.For("replicate"), Input{Title: "Crash"}), "Only the words differ.", "Title: Crash", "Only test files may differ")
}

func TestBrokenPlaybooks(t *testing.T) {
	for content, want := range map[string]string{
		"---\nproof: fix\n":                        ":1: the front matter never ends",
		"\n---\nmodel: a\nproof: maybe\n---":       `:4: proof is "maybe"; use one of`,
		"---\npath: docs\n---":                     `:2: "path" is not a key`,
		"---\nmodel: a\nModel: b\n---":             `:3: "model" is set twice`,
		"---\ntimeout: 2s\n---":                    ":2: timeout is",
		"---\nverify: [ci]\n---":                   ":2: verify takes one value",
		"---\npaths: [../x]\n---":                  ":2: paths holds",
		"---\npaths: a, b\n---":                    "as a list",
		"---\npaths:\n- a\n- !b\n---":              "cannot exclude",
		"---\njust words\n---":                     ":2: the front matter holds no keys",
		"---\nmodel: a\npaths: *md\nproof: x\n---": ":3: invalid YAML",
		"---\nmodel: a\n\npaths: [@tests]\n---":    ":4: invalid YAML",
		"---\nmodel: a\n---\nOne\n{{end}}":         ":5: unexpected {{end}}",
		"One\n{{if .Seeded}}{{.Body}}{{end}}":      ":2:16: there is no field .Body; use .Repo",
		"One\ncaf\xe9":                             ":2: this line is not UTF-8",
		strings.Repeat("a", maxFileBytes+1):        ": larger than 64 KiB",
	} {
		_, err := load(t, map[string]string{"mine.md": content})
		if err == nil || !strings.HasPrefix(err.Error(), Dir+"/mine.md:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", content, err, want)
		}
	}
	if _, err := load(t, map[string]string{"a b.md": "", "a-b.md": ""}); err == nil {
		t.Error("two files gave one playbook")
	}
}

func TestExport(t *testing.T) {
	root, builtin := t.TempDir(), mustLoad(t, nil)
	for _, name := range builtin.Names() {
		if path, err := Export(root, name); err != nil || path != filepath.Join(root, Dir, name+".md") {
			t.Fatalf("Export = %q, %v", path, err)
		}
		set, err := Load(root)
		if in := (Input{Issue: 1, Title: "a"}); err != nil || prompt(t, set.For(name), in) != prompt(t, builtin.For(name), in) {
			t.Errorf("the copy of %s differs: %v", name, err)
		}
	}
	for name, want := range map[string]string{"fix": "exists already", "../x": "use one of fix, general, replicate"} {
		if _, err := Export(root, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Export(%q): %v", name, err)
		}
	}
}

func TestSweepNeedsItsPlaybook(t *testing.T) {
	set := mustLoad(t, map[string]string{"tidy.md": "Tidy up."})
	err := set.Check([]config.Sweep{{Name: "a", Playbook: "Tidy"}, {Name: "b", Playbook: "tidyy"}})
	if err == nil || !strings.HasPrefix(err.Error(), `the sweep "b"`) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
}
