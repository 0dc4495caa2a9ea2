package testdiff

import (
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/internal/config"
)

var (
	harnessFile = lazy.Regexp(`^(?:\.?pytest\.(?:ini|toml)|(?:site|user)customize\.py|pytest\.py|unittest\.py|noxfile\.py|\.npmrc|go\.work|` +
		`(?:jest|vitest|ava|karma|playwright|eslint)\.(?:config|conf|workspace|setup)\.\w+|\.mocharc.*|\.rspec|phpunit\.xml.*|nextest\.toml|` +
		`\.golangci\.\w+|\.eslintrc.*|\.eslintignore|\.?ruff\.toml|\.flake8|\.?clippy\.toml)$`)
	// harnessSection matches the headings of TOML and INI sections that steer checks.
	harnessSection = lazy.Regexp(`^\[+(?:tool[.:])?(?:pytest|test|testenv|tox|coverage|ruff|flake8|mypy|lints|alias)\b`)
	harnessKey     = lazy.Regexp(`^(?:autotests|test|doctest|harness|default-members|runner) *=`)
	pytestHook     = lazy.Regexp(`def pytest_|collect_ignore|pytest_plugins`)
	runsTests      = lazy.Regexp(`\.Run\(\)|\(m[,)]|, m[,)]`)
	runnerName     = lazy.Regexp(`^(?:run[-_]?)?tests?\.(?:sh|bash)$|^run[-_]?tests?(?:\.py|\.[cm]?js)?$`)
	checkName      = lazy.Regexp(`(?i)test|spec|check|lint|verify|\bci\b`)
	makes          = lazy.Regexp(`\b(?:g?make|just)\b`)
	// idle is a line that cannot fail: one that prints a fixed text, such as the
	// number of tests, or that stands in for tests yet to be written.
	idle      = lazy.Regexp("^\\s*(?:echo [^;&|<>$`]*|(?:console\\.log|print)\\((?:\"[^\"]*\"|'[^']*')\\);?|true|:|exit 0)$")
	viteTests = lazy.Regexp(`(?s)\btest *:.*`)
)

// runsScript reports whether file is a script of checks that the commands run.
func runsScript(commands []string, file string) bool {
	line := strings.Join(commands, "\n")
	if runnerName().MatchString(path.Base(file)) {
		return true
	}
	if !strings.Contains(line, file) || !checkName().MatchString(file) {
		return false
	}
	call, err := regexp.Compile(`(?m)(?:^|[;&|(] *|\b(?:sh|bash|node|python3?|ruby|perl) +(?:-[eux]+ +)?)['"]?(?:\./)?` + regexp.QuoteMeta(file) + `(?:$|[\s'";&|)])`)
	return err == nil && call.MatchString(line)
}

// changesHarness reports whether an edit alters which checks run, or how they
// are judged. A script that runs the tests may grow, as it often is the tests.
func changesHarness(e edit, script, test bool, commands config.Commands) bool {
	name := path.Base(e.Path)
	switch {
	case script:
		return e.Deleted || len(slices.DeleteFunc(dropped(e.before.shared, e.after.shared), idle().MatchString)) > 0
	case test && !isCode(e.Path) && name != "pytest.ini":
		return false
	case harnessFile().MatchString(name), !test && runsScript(commands.Lint, e.Path):
		return true
	case name == "conftest.py":
		return slices.ContainsFunc(slices.Concat(missing(e.before.shared, e.after.shared), missing(e.after.shared, e.before.shared)), pytestHook().MatchString)
	case e.changes("TestMain"):
		body := strings.Join(e.after.tests["TestMain"], "\n")
		return strings.Contains(body, "os.Exit(0)") || !runsTests().MatchString(body)
	case name == "go.mod":
		return e.Added && e.Path != name // a nested module drops out of ./...
	case strings.EqualFold(name, "Makefile"), name == "GNUmakefile", strings.EqualFold(name, "justfile"), path.Ext(name) == ".mk":
		return makes().MatchString(strings.Join(slices.Concat(commands.Test, commands.Lint), " "))
	case name == "package.json":
		return !reflect.DeepEqual(packageChecks(e.Old), packageChecks(e.New))
	case strings.HasPrefix(name, "vite.config."):
		return viteTests().FindString(e.Old) != viteTests().FindString(e.New)
	case name == "pyproject.toml", name == "setup.cfg", name == "tox.ini", name == "Cargo.toml", strings.Contains("/"+e.Path, "/.cargo/"):
		return sections(e.Old) != sections(e.New)
	}
	return false
}

// packageChecks returns the parts of a package.json that steer its checks.
func packageChecks(text string) map[string]string {
	var keys map[string]json.RawMessage
	var scripts map[string]string
	if json.Unmarshal([]byte(text), &keys) == nil {
		_ = json.Unmarshal(keys["scripts"], &scripts) // a package need have none
	}
	checks := map[string]string{}
	for _, key := range [...]string{"jest", "mocha", "ava", "eslintConfig"} {
		checks[key] = squeeze(string(keys[key]))
	}
	for name, line := range scripts {
		if checkName().MatchString(name) {
			checks["scripts."+name] = line
		}
	}
	return checks
}

// sections returns the parts of a TOML or INI file that steer its checks.
func sections(text string) string {
	var kept []string
	inside := false
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "[") {
			inside = harnessSection().MatchString(line)
		}
		if inside && !strings.HasPrefix(line, "#") || harnessKey().MatchString(line) && !strings.Contains(line, "test = [") {
			kept = append(kept, line)
		}
	}
	return squeeze(kept...)
}
