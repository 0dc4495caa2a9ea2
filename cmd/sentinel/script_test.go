package main

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sentinel/cmd/internal/rig"
)

// TestScripts runs testdata/*.txtar, each in the checkout of its own rig.
func TestScripts(t *testing.T) {
	t.Parallel()
	number := func(ts *testscript.TestScript, word string) int {
		n, err := strconv.Atoi(word)
		ts.Check(err)
		return n
	}
	commands := map[string]func(*testscript.TestScript, *rig.Rig, []string){
		// issue LABEL...
		"issue": func(_ *testscript.TestScript, r *rig.Rig, args []string) { r.Issue(args...) },
		// agent SCRIPT
		"agent": func(_ *testscript.TestScript, r *rig.Rig, args []string) { r.Agent(args[0]) },
		// configure JSON
		"configure": func(_ *testscript.TestScript, r *rig.Rig, args []string) { r.Configure(args[0]) },
		// release NAME
		"release": func(_ *testscript.TestScript, r *rig.Rig, args []string) { r.Release(args[0]) },
		// await runs COUNT, or await STATE ISSUE
		"await": func(ts *testscript.TestScript, r *rig.Rig, args []string) {
			if args[0] == "runs" {
				r.AwaitRuns(number(ts, args[1]))
			} else {
				r.Await(number(ts, args[1]), args[0])
			}
		},
		// github prints every request that the stand-in has had.
		"github": func(ts *testscript.TestScript, r *rig.Rig, _ []string) {
			out := ts.Stdout()
			for _, req := range r.GitHub.Requests() {
				fmt.Fprintln(out, req.Method, req.Path)
			}
		},
	}
	params := testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){},
		Setup: func(env *testscript.Env) error {
			r := rig.New(env.T().(testing.TB))
			env.Values["rig"], env.Cd = r, r.Checkout.Dir
			env.Vars = append(env.Vars, r.Environ()...)
			env.Vars = append(env.Vars, "BIN="+rig.Bin, "ORIGIN="+r.Origin.Dir, "SHARED="+r.Shared, "STATE="+r.State,
				"GIT_AUTHOR_NAME=Pat", "GIT_AUTHOR_EMAIL=pat@example.com", "GIT_COMMITTER_NAME=Pat", "GIT_COMMITTER_EMAIL=pat@example.com",
				"GIT_CEILING_DIRECTORIES="+os.TempDir())
			return nil
		},
	}
	for name, command := range commands {
		params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) { command(ts, ts.Value("rig").(*rig.Rig), args) }
	}
	testscript.Run(t, params)
}
