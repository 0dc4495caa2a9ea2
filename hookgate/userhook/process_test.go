package userhook

import (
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
		if r := h.run("", project, ""); r.stdout != want {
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
	// The pipe reaches its end only once the child that holds it is gone.
	ended := make(chan error, 1)
	go func() {
		f, err := os.Open(pipe)
		if err == nil {
			_, err = io.Copy(io.Discard, f)
			f.Close()
		}
		ended <- err
	}()
	// On a busy machine, a short timeout may come before the child has started.
	for timeout := 100 * time.Millisecond; ; timeout *= 2 {
		r := Hook{Command: "{ echo started >&2; sleep 3600; } > pipe & wait", Timeout: timeout}.run("", dir, "")
		if r.err == nil {
			t.Fatalf("got %+v", r)
		}
		if r.stderr == "started" {
			break
		}
		// Keep a reader on the pipe for the next try.
		if f, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			defer f.Close()
		}
	}
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
