package dialect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, payload string) Call {
	t.Helper()
	c, err := Read(strings.NewReader(payload))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func captured(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", "payloads", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAgentIsRecognisedFromItsPayload(t *testing.T) {
	// An agent that another one started inherits its variables.
	t.Setenv("TABNINE_PROJECT_DIR", "/elsewhere")
	entries, err := os.ReadDir("../testdata/payloads")
	if err != nil || len(entries) == 0 {
		t.Fatal("no payloads:", err)
	}
	for _, entry := range entries {
		prefix, _, _ := strings.Cut(entry.Name(), "-")
		payload := captured(t, entry.Name())
		if c := read(t, payload); c.Agent.Folder() != "."+prefix || c.Event == "" {
			t.Errorf("%s is taken for %s's %q", entry.Name(), c.Agent, c.Event)
		}
		if c := read(t, strings.ReplaceAll(payload, "/.gemini/", "/other/")); prefix == "gemini" && c.Agent != Tabnine {
			t.Errorf("%s from Tabnine is taken for %s's", entry.Name(), c.Agent)
		}
	}
}

func TestPatchIsAUseForEachFile(t *testing.T) {
	var got []string
	for _, u := range read(t, captured(t, "codex-PreToolUse-apply_patch.json")).Uses {
		got = append(got, u.Tool+" "+u.Path)
	}
	if want := []string{"Write /repo/new.txt", "Edit /repo/README.md", "Write /repo/DOC.md", "Edit /repo/sub/x"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestEachAgentRoutesEachOfItsEventsOnce(t *testing.T) {
	const shared = "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent PreCompress Notification SessionEnd"
	for a, want := range map[Agent]string{
		Claude:  "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop PreCompact Notification SessionEnd",
		Codex:   "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd",
		Gemini:  shared + " BeforeModel AfterModel BeforeToolSelection",
		Tabnine: shared,
	} {
		if got := strings.Join(a.Events(), " "); got != want {
			t.Errorf("%s: got %s", a, got)
		}
	}
}
