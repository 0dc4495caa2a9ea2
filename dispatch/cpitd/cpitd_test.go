package cpitd_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sentinel/dispatch/cpitd"
	"sentinel/internal/testenv"
)

// standIn reports its first two files as clones, in the form of cpitd 0.3.0.
const standIn = `#!/bin/sh
[ "$1 $2 $#" = "--format json 4" ] || { echo "bad arguments: $*" >&2; exit 2; }
echo '{"clone_reports":[{"line_count":12,"token_count":80,"locations":[{"file":"'"$3"'","lines":[1,12]},{"file":"'"$4"'","lines":[5,16]}]}],"total_groups":1}'
exit 1
`

var (
	changed = []string{"a.py", "-b.py", "deleted.py", "link.py"}
	clone   = []string{"12 lines are repeated: a.py:1-12, -b.py:5-16."}
)

// machine returns a checkout, and options whose PATH holds only programs.
func machine(t *testing.T, programs map[string]string) (cpitd.Options, string) {
	t.Helper()
	dir, bin := t.TempDir(), t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(filepath.Join(dir, "a.py"), nil, 0o600))
	must(os.WriteFile(filepath.Join(dir, "-b.py"), nil, 0o600))
	must(os.Symlink("a.py", filepath.Join(dir, "link.py")))
	must(os.WriteFile(filepath.Join(bin, "stand-in"), []byte(standIn), 0o700))
	for name, script := range programs {
		must(os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700))
	}
	for _, name := range []string{"cp", "mkdir"} {
		must(os.Symlink(testenv.Tool(t, name), filepath.Join(bin, name)))
	}
	return cpitd.Options{ToolsDir: filepath.Join(t.TempDir(), "tools"), Env: []string{"PATH=" + bin}}, dir
}

func TestCheck(t *testing.T) {
	const fails = "#!/bin/sh\necho no route to the index >&2; exit 1"
	const pipx = `#!/bin/sh
[ "$*" = "install cpitd==0.3.0" ] && mkdir "$PIPX_BIN_DIR" && cp "$PATH/stand-in" "$PIPX_BIN_DIR/cpitd"`
	const python = `#!/bin/sh
mkdir "$3/bin" && cp "$PATH/pip-stand-in" "$3/bin/pip"`
	const pip = `#!/bin/sh
[ "$3" = cpitd==0.3.0 ] && cp "$PATH/stand-in" "${0%/pip}/cpitd"`
	for name, c := range map[string]struct {
		programs map[string]string
		install  bool
		want     []string
		err      string
	}{
		"on the PATH":         {programs: map[string]string{"cpitd": standIn}, want: clone},
		"no clones":           {programs: map[string]string{"cpitd": "#!/bin/sh\necho '{\"clone_reports\":[]}'"}},
		"crash":               {programs: map[string]string{"cpitd": "#!/bin/sh\necho Traceback >&2; exit 1"}, err: "Traceback"},
		"installing is off":   {programs: map[string]string{"pipx": pipx}, err: "set cpitd_auto_install"},
		"no installer":        {install: true, err: "needs uv, pipx or python3"},
		"installer fails":     {programs: map[string]string{"uv": fails}, install: true, err: "uv: exit status 1: no route to the index"},
		"next installer":      {programs: map[string]string{"uv": fails, "pipx": pipx}, install: true, want: clone},
		"virtual environment": {programs: map[string]string{"python3": python, "pip-stand-in": pip}, install: true, want: clone},
	} {
		t.Run(name, func(t *testing.T) {
			o, dir := machine(t, c.programs)
			o.Install = c.install
			got, err := cpitd.Check(t.Context(), o, dir, changed)
			if !slices.Equal(got, c.want) || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("got %q, %v; want %q, %q", got, err, c.want, c.err)
			}
			if _, statErr := os.Stat(filepath.Join(o.ToolsDir, "cpitd-0.3.0")); err != nil && statErr == nil {
				t.Error("a failed installation was left behind")
			}
		})
	}
}

func TestConcurrentChecksInstallOnce(t *testing.T) {
	o, dir := machine(t, map[string]string{"uv": `#!/bin/sh
mkdir "$PATH/once" "$UV_TOOL_BIN_DIR" && cp "$PATH/stand-in" "$UV_TOOL_BIN_DIR/cpitd"`})
	o.Install = true
	var checks sync.WaitGroup
	for range 3 {
		checks.Go(func() {
			if got, err := cpitd.Check(t.Context(), o, dir, changed); err != nil || !slices.Equal(got, clone) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	checks.Wait()
}
