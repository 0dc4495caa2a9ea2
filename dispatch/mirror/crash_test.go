package mirror_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sentinel/dispatch/mirror"
	"sentinel/internal/git/gittest"
	"sentinel/internal/testenv"
)

// job is what a daemon owes after a run.
type job struct {
	Options  mirror.Options
	Proposal mirror.Proposal
}

func (j job) carryOut(t *testing.T) string {
	w := &world{t: t, options: j.Options}
	w.restart()
	w.base()
	commit := w.accept(j.Proposal)
	w.must(w.Push(t.Context(), branch, commit, ""))
	return commit
}

// killer stands in for git. It kills the daemon after the nth call that may write.
const killer = `#!/bin/sh
case $1 in config | ls-remote | cat-file | diff-tree) exec %[1]q "$@" ;; esac
%[1]q "$@"
status=$?
echo >>"$0.calls"
[ "$(wc -l <"$0.calls")" -ne %[2]d ] || kill -9 $PPID
exit $status
`

func TestKilledAfterEachStep(t *testing.T) {
	const variable = "MIRROR_TEST_JOB"
	if spec := os.Getenv(variable); spec != "" {
		var j job
		if err := json.Unmarshal([]byte(spec), &j); err != nil {
			t.Fatal(err)
		}
		j.carryOut(t)
		return
	}
	w := newWorld(t)
	base := w.base()
	j := job{Options: mirror.Options{Origin: w.origin.Dir}, Proposal: w.propose(base, gittest.Files{"a.txt": "two\n"})}
	for step := 1; ; step++ {
		state := gittest.At(t, t.TempDir())
		state.Write(gittest.Files{"git": fmt.Sprintf(killer, testenv.Tool(t, "git"), step)})
		j.Options.Dir, j.Options.KeyFile = filepath.Join(state.Dir, "mirror.git"), filepath.Join(state.Dir, "key")
		spec, err := json.Marshal(j)
		w.must(err)
		daemon := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		daemon.Env = append(os.Environ(), variable+"="+string(spec), "GORACE=atexit_sleep_ms=0", "PATH="+state.Dir+":"+os.Getenv("PATH"))
		out, _ := daemon.CombinedOutput()
		if code := daemon.ProcessState.ExitCode(); code > 0 || code == 0 && step < 5 {
			t.Fatalf("step %d: exit %d: %s", step, code, out)
		}

		if commit := j.carryOut(t); w.origin.Git("rev-list", base+".."+branch) != commit {
			t.Fatalf("killed after step %d: the branch is not the one commit %s", step, commit)
		}
		if daemon.ProcessState.Success() {
			return
		}
		w.origin.Git("branch", "-D", branch)
	}
}
