package userhook

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestFolderVariablesStayOneWord(t *testing.T) {
	project := filepath.Join(t.TempDir(), "a b $HOME")
	if err := os.Mkdir(project, 0o755); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		`printf '[%s]' $TABNINE_PROJECT_DIR/x`:           "[" + project + "/x]",
		`echo hi > $TABNINE_PROJECT_DIR/x; cat x`:        "hi\n",
		`printf '[%s]' "$CLAUDE_PROJECT_DIR"/x`:          "[" + project + "/x]",
		`printf '[%s]' "$(echo ${GEMINI_PROJECT_DIR})é"`: "[" + project + "é]",
		`printf '[%s]' '$TABNINE_PROJECT_DIR' $WORDS`:    "[$TABNINE_PROJECT_DIR][a][b]",
	} {
		h := Hook{Command: command, Timeout: time.Minute, Env: []string{"WORDS=a b"}}
		if r := h.run(t.Context(), "", project, ""); r.stdout != want {
			t.Errorf("%s gave %+v; want %s", command, r, want)
		}
	}
}

func TestTimeoutEndsTheHooksChildren(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, expire := context.WithCancel(t.Context())
	defer expire()
	ended := make(chan result)
	go func() { ended <- Hook{Command: "sleep 3600 > pipe & wait", Timeout: time.Hour}.run(ctx, "", dir, "") }()
	// The pipe opens once the child has started, and reaches its end once that is gone.
	f, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	expire()
	if _, err := io.Copy(io.Discard, f); err != nil {
		t.Error(err)
	}
	if r := <-ended; r.err == nil {
		t.Errorf("got %+v", r)
	}
}
