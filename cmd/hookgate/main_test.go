package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sentinel/internal/testenv"
)

// bin holds the programs, built as they are shipped.
var bin string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hookgate")
	if err == nil {
		defer os.RemoveAll(dir)
		// A space in the path must survive the agents' settings.
		bin = filepath.Join(dir, "my bin")
		err = testenv.Build(bin, "./cmd/hookgate")
	}
	if err != nil {
		panic(fmt.Sprint("build the gate: ", err))
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("BIN", bin)
			env.Setenv("PATH", bin+":"+filepath.Dir(testenv.Tool(t, "git"))+":/usr/bin:/bin")
			env.Setenv("TABNINE_CLI_SYSTEM_SETTINGS_PATH", filepath.Join(env.WorkDir, "system.json"))
			return nil
		},
	})
}

func write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
