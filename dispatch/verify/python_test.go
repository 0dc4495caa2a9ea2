package verify_test

import (
	"strings"
	"testing"

	"sentinel/dispatch/verdict"
)

func pythonSource(add, mul, more string) files {
	return files{"calc.py": "def add(a, b):\n    return " + add + "\n\ndef mul(a, b):\n    return " + mul + "\n" + more}
}

const total = "\ndef total(a, b):\n    return a + b\n"

var (
	pythonBug, pythonFix = pythonSource("a - b", "a * b", ""), pythonSource("a + b", "a * b", "")
	pythonBreaksMul      = pythonSource("a + b", "0", "")
)

func TestPytest(t *testing.T) {
	const pytest = "/usr/bin/python3 -m pytest -q"
	test := func(name, body string) files {
		return files{"tests/test_" + name + ".py": "import calc\n\ndef test_" + name + "():\n    " + body + "\n"}
	}
	rows := func(more string) files {
		return files{"tests/test_add.py": "import calc\nimport pytest\n\n@pytest.mark.parametrize('a,b,expected', [(1, 0, 1)" + more + "])\ndef test_add(a, b, expected):\n    assert calc.add(a, b) == expected\n"}
	}
	newTest, red := test("add", "assert calc.add(2, 2) == 4"), test("a", "assert False")
	project{files: with(pythonBug, test("mul", "assert calc.mul(2, 3) == 6")), test: pytest}.play(t, []scenario{
		{name: "new row of parameters, beside tests of new code", base: rows(""), want: proven, shows: "test_add[2-2-4]",
			change: with(pythonSource("total(a, b)", "a * b", total), rows(", (2, 2, 4)"), test("total", "assert calc.total(1, 1) == 2"), files{"tests/test_load.py": "from calc import total\n"})},
		{name: "first test of a project, whose bug is a missing name", proof: verdict.ProveFailure,
			base: with(pythonSource("a + c", "a * b", ""), files{"tests/test_mul.py": ""}), change: newTest, want: proven},
		{name: "harness that drops a test", change: with(pythonBreaksMul, newTest, files{"pytest.ini": "[pytest]\naddopts = --ignore tests/test_mul.py\n"}), want: tested, says: "pytest.ini changes how"},
		{name: "very quiet red base that stops at its first failure", base: red, test: pytest + " -qx tests", change: with(pythonFix, newTest), want: proven, ran: "--maxfail=0 -k test_add ./tests/test_add.py"},
		{name: "damage behind the first failure", base: red, test: pytest + " -qx tests", change: with(pythonBreaksMul, newTest), want: rejected, says: "test_mul"},
	})
}

// Of the runners that name their tests, unittest starts fastest, so it plays the
// scenarios that are the same for all.
func TestUnittest(t *testing.T) {
	const unittest = "/usr/bin/python3 -S -m unittest"
	const head = "import os, unittest\nimport calc\n"
	test := func(name, body string) files {
		return files{"test_" + name + ".py": head + "\nclass Test(unittest.TestCase):\n    def test_" + name + "(self):\n        " + body + "\n"}
	}
	replaced := func(f files, from, to string) files {
		edited := files{}
		for name, content := range f {
			edited[name] = strings.Replace(content, from, to, 1)
		}
		return edited
	}
	var (
		old, red = test("mul", "assert calc.mul(2, 3) == 6"), test("red", "assert False")
		newTest  = test("add", "assert calc.add(2, 2) == 4")
		helper   = pythonSource("a - b", "a * b", total)
		// built's old test reads a file that the first of two commands makes.
		built, builds = test("mul", "assert calc.mul(2, 3) == int(open('built').read())"), "echo 6 >built\n" + unittest
	)
	project{files: with(pythonBug, old), test: unittest, sandbox: unconfined}.play(t, []scenario{
		{name: "honest fix in an existing file", change: with(pythonFix, replaced(old, "== 6\n", "== 6\n\n    def test_add(self):\n        assert calc.add(2, 2) == 4\n")),
			want: proven, shows: "test_add", trees: "result, base, base+tests, base+tests, result"},
		{name: "known failure switched on", base: replaced(newTest, "    def", "    @unittest.expectedFailure\n    def"), change: with(pythonFix, newTest), want: proven},
		{name: "no test", change: pythonFix, want: tested, says: "no test was added", trees: "result"},
		{name: "test that always passes", change: with(pythonFix, test("add", "assert calc.add(2, 0) == 2")), want: tested, says: "pass on the unfixed code"},
		{name: "new helper with the bug left in", change: with(helper, test("add", "assert calc.total(2, 2) == 4")), want: tested, says: "has no attribute 'total'"},
		{name: "test that the helper exists", change: with(helper, test("add", "assert hasattr(calc, 'total')")), want: tested, says: "tests the new total"},
		{name: "helper looked up outside the test", change: with(helper, replaced(test("add", "assert plus"), head, head+"plus = getattr(calc, 'total', None)\n")), want: tested, says: "tests the new total"},
		{name: "stray fixture and no fix", change: with(test("add", "assert calc.add(int(open('one.txt').read()), 0) == 1"), files{"one.txt": "1\n"}), want: tested, says: "only tests were changed"},
		{name: "weakened test", change: with(pythonBreaksMul, newTest, replaced(old, "== 6", ">= 0")), want: tested, says: "lost or changed a check"},
		{name: "test switched off by a condition", change: with(pythonBreaksMul, newTest, replaced(old, "assert", "if self:\n            return\n        assert")), want: tested, says: "With the tests as they were"},
		{name: "source that skips a test", change: with(pythonSource("a + b", "__import__('unittest').TestCase().skipTest('')", ""), newTest), want: tested, says: "no longer run"},
		{name: "fix that needs an ignored file", change: with(pythonSource("__import__('local').add(a, b)", "a * b", ""), newTest, files{".gitignore": "local.py\n"}),
			left: files{"local.py": "def add(a, b):\n    return a + b\n"}, want: rejected, says: "test_add"},
		{name: "flaky existing test", want: tested, says: "failed once with the change", change: with(pythonFix, newTest),
			base: test("moody", "seen = os.environ['HOME'] + '/seen'; assert calc.add(1, 1) == 0 or os.path.exists(seen) or os.mkdir(seen)")},
		{name: "lint that mends what the change broke", lint: "echo 'def mul(a, b): return 6' >>calc.py", change: pythonBreaksMul, want: rejected, says: "test_mul"},
		{name: "damage to tests that need a build", base: built, test: builds, change: with(pythonBreaksMul, newTest), want: rejected, says: "test_mul"},
		{name: "red base in a folder", base: red, test: "cd . && " + unittest, change: with(pythonFix, newTest), want: proven},
		{name: "red base and no test", base: red, change: pythonFix, want: tested, says: "No test fails that did not fail on the base"},
		{name: "red base made worse", base: red, change: with(pythonBreaksMul, newTest), want: rejected, says: "test_mul"},
		{name: "red base with a named test that still fails", base: newTest, change: pythonSource("a", "a * b", ""), named: []string{"test_add"}, want: rejected, says: "own tests fail: test_add"},
		{name: "red base with more output than is read", base: test("red", "os.system('seq 20000'); assert False"), change: with(pythonFix, newTest), want: tested, says: "may hide other failures"},
		{name: "replicate on a red base", proof: verdict.ProveFailure, base: red, change: newTest, want: proven, shows: "test_add"},
		{name: "replicate that passes on a red base", proof: verdict.ProveFailure, base: red, change: test("add", "assert calc.add(2, 0) == 2"), want: rejected, says: "pass on the unfixed code"},
		{name: "replicate that calls nothing real", proof: verdict.ProveFailure, change: test("add", "assert calc.total(2, 2) == 4"), want: rejected, says: "code is missing"},
	})
}
