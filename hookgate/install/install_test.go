package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/jsonc"
)

var gate = []string{"/opt/it's here/hookgate"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withSettings(t testing.TB, text string) (root, path string) {
	root = t.TempDir()
	path = filepath.Join(root, dialect.Claude.Settings())
	must(t, os.Mkdir(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return root, path
}

// synced returns the file at path after a Sync.
func synced(t testing.TB, root, path string, argv []string, remove bool) string {
	t.Helper()
	_, err := Sync(root, argv, remove)
	must(t, err)
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

var settings = []string{
	"{}\n",
	`{"model":"opus","big":12345678901234567890,"odd":"\u00e9<>"}`,
	"\ufeff{\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"hookgate-audit\"}]}\r\n\t\t]\r\n\t}\r\n}\r\n",
	"// mine\n{\n  \"hooks\": {\n    \"enabled\": true, // why\n    \"Stop\": [{\"hooks\": []}, /* more */],\n  },\n  \"z\": 1 // last\n}\n",
	"{\n  // nothing yet\n}\n",
}

func TestRemoveRestoresEveryByte(t *testing.T) {
	for _, before := range settings {
		root, path := withSettings(t, before)
		after := synced(t, root, path, gate, false)
		if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("mixed line ends in %q", after)
		}
		if changed, err := Sync(root, gate, false); len(changed) > 0 || err != nil {
			t.Errorf("a second sync changed %q: %v", changed, err)
		}
		if restored := synced(t, root, path, nil, true); restored != before {
			t.Errorf("got %q; want %q", restored, before)
		}
	}
}

func TestAMovedGateReplacesItsOldEntries(t *testing.T) {
	root, path := withSettings(t, `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
		{"type": "command", "command": "hookgate"}, {"type": "command", "command": "hookgate log > audit"}]}]}}`)
	synced(t, root, path, []string{"/old/sentinel", "hookgate"}, false)
	text := synced(t, root, path, gate, false)
	if strings.Count(text, "hookgate") != len(dialect.Claude.Events())+1 || strings.Contains(text, "/old/") || !strings.Contains(text, "> audit") {
		t.Errorf("got %s", text)
	}
}

func TestLinkAndModeAreKept(t *testing.T) {
	root, path := withSettings(t, "{}")
	kept := filepath.Join(root, "dotfiles.json")
	must(t, os.Rename(path, kept))
	must(t, os.Symlink(kept, path))
	text := synced(t, root, kept, gate, false)
	info, err := os.Stat(kept)
	must(t, err)
	if !strings.Contains(text, "hookgate") || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target has mode %v and holds %s", info.Mode(), text)
	}
}

func TestOneBadFileChangesNone(t *testing.T) {
	for _, bad := range []string{"{\n\"a\": }", "\n[]", "\n/* {}", "{\n\"hooks\": []}", "{\n\"hooks\": {\"BeforeTool\": {}}}"} {
		root, path := withSettings(t, "{}")
		must(t, os.Mkdir(filepath.Join(root, ".gemini"), 0o755))
		must(t, os.WriteFile(filepath.Join(root, dialect.Gemini.Settings()), []byte(bad), 0o600))
		_, err := Sync(root, gate, false)
		if data, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), ".gemini/settings.json: line 2") || string(data) != "{}" {
			t.Errorf("%q gave %v, and left %s", bad, err, data)
		}
	}
}

func FuzzAddThenStrip(f *testing.F) {
	for _, text := range settings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := jsonc.Parse(text)
		if err != nil || len(gateItems(doc)) > 0 {
			return
		}
		added, err := add(doc, dialect.Claude, gate)
		if err != nil {
			if !strings.Contains(err.Error(), "must be") {
				t.Fatal(err)
			}
			return
		}
		stripped, err := strip(added)
		must(t, err)
		if !installed(added, dialect.Claude, gate) || len(gateItems(stripped)) > 0 {
			t.Errorf("added:\n%s\nstripped:\n%s", added.Text, stripped.Text)
		}
		for key, value := range doc.Root.Map() {
			if key != "hooks" && stripped.Root.Map()[key].Raw != value.Raw {
				t.Errorf("%q was lost from %s", key, stripped.Text)
			}
		}
	})
}

func TestIsGate(t *testing.T) {
	for command, want := range map[string]bool{
		"hookgate": true, `"$HOME/my bin/hookgate"`: true, "sentinel hookgate": true, "'/my bin/tool' hookgate": true,
		"make hookgate": false, "cat /bin/hookgate": false, "./audit;/bin/hookgate": false, "'a' && '/bin/hookgate'": false, "hookgate log": false,
	} {
		if IsGate(command) != want {
			t.Errorf("IsGate(%s) is %t", command, !want)
		}
	}
}
