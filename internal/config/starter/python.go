package starter

import (
	"io/fs"
	"os"
	"regexp"
	"strings"

	"sentinel/internal/config"
)

func python(f folder, top *folder) config.Commands {
	// A root project's pytest collects the tests in the folders below it. Loose
	// test files count only at the root.
	if top != nil && (isPython(*top) || !f.has(pythonManifests()...)) || !isPython(f) {
		return config.Commands{}
	}
	settings := f.read(pythonManifests()...)
	setup, interpreter := pythonEnvironment(f, settings)
	c := config.Commands{Setup: setup, Test: []string{interpreter + " -m pytest"}}
	if dir, tests := pythonTests(f); !strings.Contains(settings, "pytest") && !f.has("pytest.ini", "conftest.py") &&
		strings.Contains(tests, "unittest.TestCase") && !strings.Contains(tests, "pytest") && !strings.Contains(tests, "\ndef test") {
		c.Test = []string{interpreter + " -m unittest discover -s " + dir}
	}
	// A src layout can be imported only once it is installed.
	if installed := strings.Contains(interpreter, " run ") || strings.Contains(strings.Join(setup, " "), " -e "); !installed && f.has("src") {
		c.Test[0] = "PYTHONPATH=src " + c.Test[0]
	}
	switch {
	case strings.Contains(settings, "[tool.ruff") || f.has("ruff.toml", ".ruff.toml"):
		c.Lint = []string{pythonTool(interpreter, settings, "ruff") + " check ."}
	case strings.Contains(settings, "[flake8]") || f.has(".flake8"):
		c.Lint = []string{pythonTool(interpreter, settings, "flake8") + " --extend-exclude .venv"}
	}
	return c
}

func pythonManifests() []string {
	return []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "requirements-dev.txt"}
}

// isPython asks for tests as well as a manifest, since other projects keep a
// requirements.txt for their tooling, and pytest fails when it finds no test.
func isPython(f folder) bool {
	_, tests := pythonTests(f)
	return tests != "" || f.has("pyproject.toml", "setup.py", "pytest.ini") || strings.Contains(f.read(pythonManifests()...), "pytest")
}

// pythonTests returns the first usual folder that holds tests, and their text.
func pythonTests(f folder) (dir, content string) {
	for _, dir := range []string{"tests", "test", "."} {
		prefixed, _ := fs.Glob(os.DirFS(string(f)), strings.TrimPrefix(dir+"/test_*.py", "./"))
		suffixed, _ := fs.Glob(os.DirFS(string(f)), strings.TrimPrefix(dir+"/*_test.py", "./"))
		if files := append(prefixed, suffixed...); len(files) > 0 {
			return dir, f.read(files...)
		}
	}
	return "", ""
}

// pythonEnvironment says how the dependencies get into a fresh workspace, where
// the user's own virtual environment is out of reach.
func pythonEnvironment(f folder, settings string) (setup []string, interpreter string) {
	switch {
	case f.has("uv.lock"):
		return []string{"uv sync --frozen --all-extras"}, "uv run --frozen python"
	case f.has("poetry.lock"):
		return []string{"poetry install --no-interaction"}, "poetry run python"
	}
	wanted := ""
	for _, file := range []string{"requirements.txt", "requirements-dev.txt"} {
		if regexp.MustCompile(`(?m)^[^#\s]`).MatchString(f.read(file)) {
			wanted += " -r " + file
		}
	}
	if regexp.MustCompile(`(?m)(^dependencies|install_requires)\s*=\s*(\[\s*["'#]|\n\s+\w)`).MatchString(settings) {
		extra := ""
		if match := regexp.MustCompile(`(?ms)^\[project\.optional-dependencies\].*?^(tests?|testing|dev)\s*=`).FindStringSubmatch(settings); match != nil {
			extra = "[" + match[1] + "]"
		}
		wanted += " -e '." + extra + "'"
	}
	if wanted == "" {
		return nil, "python3"
	}
	return []string{
		"python3 -m venv --system-site-packages .venv && echo '*' > .venv/.gitignore",
		".venv/bin/python -m pip install --quiet pytest" + wanted,
	}, ".venv/bin/python"
}

// pythonTool runs a linter from the project's environment if the project
// depends on it, and otherwise from PATH.
func pythonTool(interpreter, settings, name string) string {
	if interpreter != "python3" && regexp.MustCompile(`(?m)(^|["'])`+name+`\b`).MatchString(settings) {
		return interpreter + " -m " + name
	}
	return name
}
