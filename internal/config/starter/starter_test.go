package starter

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

type files map[string]string

func (f files) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		if err := write(filepath.Join(root, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func mustInit(t *testing.T, root string, o Options) Result {
	t.Helper()
	result, err := Init(root, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func contentOf(t *testing.T, root, name string) string {
	t.Helper()
	return strings.TrimSuffix(folder(root).read(name), "\n")
}

func TestStarterHoldsTheDefaults(t *testing.T) {
	for _, enable := range []bool{false, true} {
		root := t.TempDir()
		result := mustInit(t, root, Options{Enable: enable})
		got, err := config.Load(root)
		want := config.Default()
		want.Root, want.Sentinel.Enabled, want.Sentinel.Schedule = root, enable, "@every 10s"
		if err != nil || !result.Created || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestExistingConfig(t *testing.T) {
	const before = "{\r\n\t\"mine\": 1.0,\r\n\t\"sentinel\": {\"enabled\": false}\r\n}"
	root := files{"shared.json": before, "go.mod": "", config.Dir + "/.gitignore": "other"}.write(t)
	target := filepath.Join(root, "shared.json")
	if err := os.Symlink(target, filepath.Join(root, config.File)); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(target, 0o600); err != nil {
		t.Fatal(err)
	}
	if mustInit(t, root, Options{}).Created || contentOf(t, root, config.File) != before {
		t.Error("the file was changed without --force")
	}
	mustInit(t, root, Options{Enable: true})
	if got := contentOf(t, root, "shared.json"); got != strings.Replace(before, "false", "true", 1) {
		t.Errorf("after --enable: %q", got)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
	if result := mustInit(t, root, Options{Force: true}); !result.Created || len(result.Commands.Test) != 1 {
		t.Errorf("after --force: %+v", result)
	}
	if got := contentOf(t, root, config.Dir+"/.gitignore"); got != "other\nhook-config.local.json\n.hookgate/\n.active-issue\n" {
		t.Errorf(".gitignore holds %q", got)
	}
}

func TestEnableLeavesABrokenFileAlone(t *testing.T) {
	for _, content := range []string{`{"a": `, `{"tracking_mode": "x"}`, "\xff\xfe{\x00}\x00"} {
		root := files{config.File: content}.write(t)
		_, err := Init(root, Options{Enable: true})
		if after, _ := os.ReadFile(filepath.Join(root, config.File)); err == nil || string(after) != content {
			t.Errorf("%q became %q, error %v", content, after, err)
		}
	}
}

func TestEnableNamesAnOverlayThatUndoesIt(t *testing.T) {
	root := files{config.File: "{}", config.LocalFile: `{"sentinel": {"max_concurrent_agents": 1}}`}.write(t)
	if _, err := Init(root, Options{Enable: true}); err == nil || !strings.Contains(err.Error(), config.LocalFile) {
		t.Errorf("got %v", err)
	}
}

func TestGitIgnoresTheLocalFiles(t *testing.T) {
	root := files{config.LocalFile: "{}", ".crosslink/.hookgate/log": "", ".crosslink/.active-issue": "7"}.write(t)
	mustInit(t, root, Options{})
	cmd := exec.Command(testenv.Tool(t, "sh"), "-c", "git init -q && git ls-files --others --exclude-standard")
	cmd.Dir, cmd.Env = root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root}
	if out, err := cmd.Output(); err != nil || string(out) != ".crosslink/.gitignore\n"+config.File+"\n" {
		t.Errorf("git sees %q, %v", out, err)
	}
}

func TestDetect(t *testing.T) {
	const scripts = `{"scripts": {"test": "jest", "lint": "eslint ."}, "devDependencies": {"jest": "1"}}`
	const venv = "python3 -m venv --system-site-packages .venv && echo '*' > .venv/.gitignore; .venv/bin/python -m pip install --quiet pytest"
	for name, test := range map[string]struct {
		files             files
		setup, lint, test string
	}{
		"nothing":         {files{"README.md": "", "requirements.txt": "mkdocs", "a/b/go.mod": "", "vendor/go.mod": ""}, "", "", ""},
		"go beats make":   {files{"go.mod": "", "Makefile": "test:\n"}, "", "go vet ./...", "go test ./..."},
		"rust":            {files{"Cargo.toml": "[package]"}, "", "cargo clippy", "cargo test"},
		"cargo workspace": {files{"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, "", "cargo clippy --workspace", "cargo test --workspace"},
		"npm":             {files{"package.json": "\ufeff" + scripts, "package-lock.json": ""}, "npm ci", "npm run lint", "npm test"},
		"no lock file":    {files{"package.json": scripts}, "npm install --no-package-lock", "npm run lint", "npm test"},
		"bun":             {files{"package.json": scripts, "bun.lock": ""}, "bun install --frozen-lockfile", "bun run lint", "bun run test"},
		"npm's stub":      {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "", "", ""},
		"pnpm workspace": {
			files{"package.json": `{"scripts": {"lint": "x"}}`, "pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "web/package.json": scripts},
			"pnpm install --frozen-lockfile", "pnpm run lint", "cd web && pnpm test",
		},
		"loose python tests": {files{"tests/test_a.py": "def test_a(): pass"}, "", "", "python3 -m pytest"},
		"src layout":         {files{"src/a/__init__.py": "", "tests/test_a.py": "def test_a(): pass"}, "", "", "PYTHONPATH=src python3 -m pytest"},
		"a script":           {files{"test.sh": "", "tool/test.sh": ""}, "", "", "bash test.sh"},
		"unittest":           {files{"test_a.py": "class A(unittest.TestCase): pass"}, "", "", "python3 -m unittest discover -s ."},
		"uv": {
			files{"pyproject.toml": "dev = [\"ruff>=1\"]\n[tool.ruff]", "uv.lock": ""},
			"uv sync --frozen --all-extras", "uv run --frozen python -m ruff check .", "uv run --frozen python -m pytest",
		},
		"no dependencies": {files{"pyproject.toml": "dependencies = []\n[tool.ruff]"}, "", "ruff check .", "python3 -m pytest"},
		"requirements":    {files{"requirements.txt": "flask", "a_test.py": ""}, venv + " -r requirements.txt", "", ".venv/bin/python -m pytest"},
		"extras": {
			files{"pyproject.toml": "dependencies = [\n  \"flask\",\n]\n[project.optional-dependencies]\ntest = []"},
			venv + " -e '.[test]'", "", ".venv/bin/python -m pytest",
		},
		"make":           {files{"Makefile": ".PHONY: test\ntest := 1\nlint check: all\r\n\techo test: x\n", "src/Makefile": "check:"}, "", "make lint", "make check"},
		"just":           {files{"justfile": "alias lint := x\n@test *args:\n  x\n"}, "", "", "just test"},
		"one level down": {files{"my api/go.mod": "", "-x/Makefile": "test:"}, "", "cd 'my api' && go vet ./...", "cd ./-x && make test; cd 'my api' && go test ./..."},
	} {
		t.Run(name, func(t *testing.T) {
			c := mustInit(t, test.files.write(t), Options{}).Commands
			got := [...]string{strings.Join(c.Setup, "; "), strings.Join(c.Lint, "; "), strings.Join(c.Test, "; ")}
			if want := [...]string{test.setup, test.lint, test.test}; got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}
