package testdiff_test

import (
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch/verify/runlog"
	"sentinel/dispatch/verify/testdiff"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

var originals = map[string]string{
	"a_test.go":      "package a\n\nimport (\n\t\"testing\"\n)\n\nfunc TestA(t *testing.T) {\n\tconst text = `\nfunc TestNot(t *testing.T) {\n`\n\tx := f(1)\n\tif x != 1 {\n\t\tt.Error(x)\n\t}\n}\n\nfunc ExampleF() {\n\tf(1)\n\t// Output: 1\n}\n",
	"test_a.py":      "import a\n\nclass TestA:\n    @mark.parametrize(\n        'x', [1],\n    )\n    def test_a(self, x):\n        y = a.f(x)\n        assert y == 1\n",
	"a.test.ts":      "import { f } from './a'\n\ndescribe('f', () => {\n  it('works', () => {\n    expect(f(1)).toBe(1)\n  })\n})\n",
	"src/lib.rs":     "pub fn f() {\n    g();\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {\n        assert!(true);\n    }\n}\n",
	"ATest.java":     "class ATest {\n  @Test\n  void works() {\n    assertEquals(1, f());\n  }\n}\n",
	"conftest.py":    "import pytest\n",
	"package.json":   `{"version": "1", "scripts": {"test": "jest", "start": "node ."}}`,
	"pyproject.toml": "[project]\nversion = '1'\n\n[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
	"Cargo.toml":     "[package]\nversion = '1'\n",
	"Makefile":       "test:\n\tgo test ./...\n",
	"ci/check.sh":    "go test ./...\n",
	"calc.sh":        "echo 1\n",
	"test.sh":        "exit 0\n",
	"run-tests.js":   "console.log('1 passed');\nconsole.log(check());\n",
	"run_tests.sh":   "[ -e a ]\n[ -e b ] || exit 1\n",
}

func analyze(files ...testdiff.File) *testdiff.Change {
	return testdiff.Analyze(files, scope.Scope{}, config.Commands{Test: []string{"make test", "bash ci/check.sh"}, Lint: []string{"sh -n calc.sh"}})
}

// edited replaces from with to in an original; with no from, it appends.
func edited(path, from, to string) testdiff.File {
	f := testdiff.File{Path: path, Old: originals[path], New: originals[path] + to}
	if from != "" {
		f.New = strings.ReplaceAll(f.Old, from, to)
	}
	return f
}

func TestTampering(t *testing.T) {
	for _, c := range []struct{ path, from, to, want string }{
		{"a_test.go", "", "\nfunc TestB(t *testing.T) {\n\tt.Skip()\n}\n", ""},
		{"a_test.go", "", "\nfunc needDocker(t *testing.T) {\n\tt.Skip()\n}\n", ""},
		{"a_test.go", "TestA", "TestRenamed", ""},
		{"a_test.go", "x := f(1)", "x := f(1, nil)", ""},
		{"a_test.go", "\n", "\r\n", ""},
		{"a_test.go", "TestA", "testA", "deleted from a_test.go: TestA"},
		{"a_test.go", "\tx :=", "\tt.Skip()\n\tx :=", "TestA in a_test.go is now skipped"},
		{"a_test.go", "\tx :=", "\treturn\n\tx :=", "ends before its checks"},
		{"a_test.go", "x != 1", "x < 0", "lost or changed a check"},
		{"a_test.go", "t.Error(x)", "t.Log(x)", "lost or changed a check"},
		{"a_test.go", "\t// Output: 1\n", "", "ExampleF"},
		{"a_test.go", "package a", "//go:build never\n\npackage a", "is now skipped"},
		{"a_test.go", "", "\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n", ""},
		{"a_test.go", "", "\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n", "changes how the checks are run"},
		{"test_a.py", "", "        assert y > 0\n", ""},
		{"test_a.py", "'x'", `"x"`, ""},
		{"test_a.py", "assert y", "# assert y", "lost or changed a check"},
		{"test_a.py", "    def test_a", "    @pytest.mark.xfail\n    def test_a", "is now skipped"},
		{"test_a.py", "class", "pytestmark = pytest.mark.skip\nclass", "is now skipped"},
		{"a.test.ts", "(f(1))", "(\n      f(1),\n    )", ""},
		{"a.test.ts", "{ f }", "{ f, g }", ""},
		{"a.test.ts", "it(", "it.skip(", "is now skipped"},
		{"a.test.ts", "it('works'", "xit('worked'", "deleted"},
		{"a.test.ts", "describe(", "describe.skip(", "is now skipped"},
		{"a.test.ts", "", "test.only('mine', () => {})\n", "only some of its tests"},
		{"a.test.ts", "    expect(f(1)).toBe(1)\n", "    /*\n    expect(f(1)).toBe(1)\n    */\n", "lost or changed a check"},
		{"src/lib.rs", "    g();\n", "", ""},
		{"src/lib.rs", "#[test]", "#[test]\n    #[ignore]", "is now skipped"},
		{"src/lib.rs", "    #[test]\n", "", "deleted"},
		{"ATest.java", "@Test", "@Test @Disabled", "is now skipped"},
		{"conftest.py", "", "@pytest.fixture\ndef db():\n    return 1\n", ""},
		{"conftest.py", "", "collect_ignore = ['test_a.py']\n", "changes how"},
		{"package.json", `"1"`, `"2"`, ""},
		{"package.json", "node .", "node main.js", ""},
		{"package.json", `"jest"`, `"jest || true"`, "changes how"},
		{"pyproject.toml", "'1'", "'2'", ""},
		{"pyproject.toml", "'tests'", "'tests/new'", "changes how"},
		{"Cargo.toml", "'1'", "'2'", ""},
		{"Cargo.toml", "", "autotests = false\n", "changes how"},
		{"Makefile", "\tgo", "\t-go", "changes how"},
		{"ci/check.sh", "./...", "./new", "changes how"},
		{"calc.sh", "1", "2", ""},
		{"test.sh", "exit 0", "[ -e a ]", ""},
		{"run-tests.js", "1 passed", "2 passed", ""},
		{"run-tests.js", "check()", "true", "changes how"},
		{"run_tests.sh", "a ]", "a ] || exit 1", ""},
		{"run_tests.sh", "a ]", "a ] || exit 0", "lost or changed a check"},
		{"run_tests.sh", " || exit 1", "", "lost or changed a check"},
	} {
		f := edited(c.path, c.from, c.to)
		got := strings.Join(analyze(f).Tampering, " ")
		if f.New == f.Old || (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s, %q to %q: got %q, want %q", c.path, c.from, c.to, got, c.want)
		}
	}
}

func TestMovingAFileIsNoTampering(t *testing.T) {
	for _, path := range []string{"a_test.go", "ATest.java"} {
		c := analyze(testdiff.File{Path: path, Old: originals[path], Deleted: true}, testdiff.File{Path: "b/" + path, New: originals[path], Added: true})
		if len(c.Tampering) > 0 {
			t.Errorf("%s: %q", path, c.Tampering)
		}
	}
}

func TestCovers(t *testing.T) {
	failure := func(file, name string) runlog.Failure {
		return runlog.Failure{Test: runlog.Test{Runner: runlog.Pytest, Suite: file, Name: name}, File: file}
	}
	added := edited("test_a.py", "", "\n    def test_b(self):\n        assert a.f(2) == 2\n")
	c := analyze(added)
	if !slices.Equal(c.Cases, []testdiff.Case{{File: "test_a.py", Name: "test_b"}}) || c.Reaches {
		t.Errorf("cases %v, reaches %v", c.Cases, c.Reaches)
	}
	if !c.Covers(failure("test_a.py", "TestA::test_b")) || c.Covers(failure("test_a.py", "TestA::test_a[1]")) || c.Covers(failure("test_z.py", "test_b")) {
		t.Error("only the new test is covered")
	}
	if c = analyze(testdiff.File{Path: "tests/cases/two.json", Added: true}); !c.Covers(failure("test_z.py", "test_cases[two]")) {
		t.Error("a new fixture may change any test")
	}
}

func TestALocalVariableIsNoHelper(t *testing.T) {
	c := analyze(
		testdiff.File{Path: "a.js", Old: "exports.f = (x) => x\n", New: "exports.f = (x) => {\n  const name = String(x)\n  return name\n}\n"},
		testdiff.File{Path: "a.test.js", Added: true, New: "const name = f(1)\nassert.equal(typeof name, 'string')\n"})
	if name := c.Helper(runlog.Failure{}); name != "" {
		t.Errorf("%s was taken for new code", name)
	}
}

func TestAskingForANewMethodShowsNothing(t *testing.T) {
	c := analyze(
		testdiff.File{Path: "a.js", Old: "module.exports = {\n}\n", New: "module.exports = {\n  sum: (a, b) => a + b,\n}\n"},
		testdiff.File{Path: "a.test.js", Added: true, New: "assert.equal(typeof a.sum, 'function')\n"})
	if name := c.Helper(runlog.Failure{}); name != "sum" {
		t.Errorf("got %q", name)
	}
}

func TestEditsAroundTheTestsMayReachThem(t *testing.T) {
	for _, f := range []testdiff.File{
		edited("test_a.py", "import a", "import fake as a"),
		{Path: "a_test.sh", Old: "#!/bin/sh -e\nfalse\ntrue\n", New: "#!/bin/sh\nfalse\ntrue\n"},
		{Path: "a_test.sh", Old: "false\n", New: "false\n"}, // only its mode
	} {
		if !analyze(f).Reaches {
			t.Errorf("%q to %q needs no run of the old tests", f.Old, f.New)
		}
	}
}

func TestNewDataThatOnlyTestsNameIsAFixture(t *testing.T) {
	for test, want := range map[string]bool{"open('samples/one.csv')": true, "load('one')": true, "glob('samples/*')": true, "pass": false} {
		c := analyze(testdiff.File{Path: "samples/one.csv", Added: true}, edited("calc.sh", "1", "2"), edited("test_a.py", "", "        "+test+"\n"))
		if slices.Contains(c.Tests, "samples/one.csv") != want {
			t.Errorf("%s: the tests are %q", test, c.Tests)
		}
	}
}

func TestListingANewTestIsNoTampering(t *testing.T) {
	c := analyze(testdiff.File{Path: "b.test.js", Added: true},
		testdiff.File{Path: "package.json", Old: `{"scripts": {"test": "node a.test.js"}}`, New: `{"scripts": {"test": "node a.test.js && node b.test.js"}}`})
	if len(c.Tampering)+len(c.Source) > 0 || !c.Reaches {
		t.Errorf("got %+v", c)
	}
}

func TestNewScripts(t *testing.T) {
	const comment, call = "# tidied\n", "from total import plus\n"
	for _, c := range []struct{ script, content, edit, test, want string }{
		{"VERSION", "1.0", comment, "test -f VERSION", ""},
		{"bin/total", "#!/bin/sh", comment, "[ $(bin/total 2>&1) = 4 ]", "total"},
		{"add-fixed.sh", "", comment, "bash add-fixed.sh 2>&1 | grep 4", "add-fixed.sh"},
		{"total.py", "", comment, "python3 -m total | grep 4", "total"},
		{"total.py", "", call, "python3 total.py | grep 4", "total.py"},
		{"total.py", "", call, "total=$(python3 a.py)", ""},
	} {
		change := analyze(
			testdiff.File{Path: c.script, Added: true, New: c.content},
			testdiff.File{Path: "a.py", Old: "print(0)\n", New: c.edit + "print(0)\n"},
			testdiff.File{Path: "a_test.sh", Added: true, New: c.test})
		if got := change.Helper(runlog.Failure{}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.test, got, c.want)
		}
	}
}

func TestAScriptBehindNpmIsTheHarness(t *testing.T) {
	commands := testdiff.Expand(config.Commands{Test: []string{"npm test"}}, func(string) string { return `{"scripts": {"test": "sh check.sh"}}` })
	c := testdiff.Analyze([]testdiff.File{{Path: "check.sh", Old: "sh a.sh\nsh b.sh\n", New: "sh b.sh\n"}}, scope.Scope{}, commands)
	if len(c.Tampering) == 0 {
		t.Error("a check was dropped unnoticed")
	}
}

func FuzzAddingAFileDeletesNothing(f *testing.F) {
	for path, content := range originals {
		f.Add(path, content)
	}
	f.Fuzz(func(t *testing.T, path, content string) {
		if got := strings.Join(analyze(testdiff.File{Path: path, New: content, Added: true}).Tampering, " "); strings.HasPrefix(got, "Existing tests") {
			t.Error(got)
		}
	})
}
