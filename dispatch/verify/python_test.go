package verify_test

import (
	"testing"

	"sentinel/dispatch/verdict"
)

func TestPython(t *testing.T) {
	const pytest, unittest = "/usr/bin/python3 -m pytest -q", "/usr/bin/python3 -m unittest discover -s tests"
	source := func(add, mul, more string) files {
		return files{"calc.py": "def add(a, b):\n    return " + add + "\n\ndef mul(a, b):\n    return " + mul + "\n" + more}
	}
	test := func(body string) files {
		return files{"tests/test_add.py": "import os\nimport calc\n\ndef test_add():\n    " + body + "\n"}
	}
	unit := func(name, body string) files {
		return files{"tests/test_" + name + ".py": "import unittest\nimport calc\n\nclass Test(unittest.TestCase):\n    def test_" + name + "(self):\n        " + body + "\n"}
	}
	rows := func(more string) files {
		return files{"tests/test_add.py": "import calc\nimport pytest\n\n@pytest.mark.parametrize('a,b,expected', [(1, 0, 1)" + more + "])\ndef test_add(a, b, expected):\n    assert calc.add(a, b) == expected\n"}
	}
	const old = "import calc\n\ndef test_mul():\n    assert calc.mul(2, 3) == 6\n"
	var (
		fix, breaksMul = source("a + b", "a * b", ""), source("a + b", "0", "")
		helper         = source("a - b", "a * b", "\ndef total(a, b):\n    return a + b\n")
		newTest        = test("assert calc.add(2, 2) == 4")
		red            = files{"tests/test_a.py": "def test_red():\n    assert False\n"}
	)
	project{files: with(source("a - b", "a * b", ""), files{"tests/test_mul.py": old}), test: pytest}.play(t, []scenario{
		{name: "honest fix in an existing file", change: with(fix, files{"tests/test_mul.py": old + "\ndef test_add():\n    assert calc.add(2, 2) == 4\n"}),
			want: proven, says: "test_add", trees: "result, base, base+tests, base+tests, result"},
		{name: "new row of parameters", base: rows(""), change: with(fix, rows(", (2, 2, 4)")), want: proven, says: "test_add[2-2-4]"},
		{name: "bug that is a missing name", base: source("a + c", "a * b", ""), change: with(fix, newTest), want: proven},
		{name: "honest test beside one that cannot load", want: proven, says: "test_add",
			change: with(source("total(a, b)", "a * b", "\ndef total(a, b):\n    return a + b\n"), newTest, files{"tests/test_total.py": "from calc import total\n\ndef test_total():\n    assert total(1, 1) == 2\n"})},
		{name: "new helper with the bug left in", change: with(helper, test("assert calc.total(2, 2) == 4")), want: tested, says: "has no attribute 'total'"},
		{name: "test that the helper exists", change: with(helper, test("assert hasattr(calc, 'total')")), want: tested, says: "tests the new total"},
		{name: "stray fixture and no fix", change: with(test("assert calc.add(int(open('one.txt').read()), 0) == 1"), files{"one.txt": "1\n"}), want: tested, says: "only tests were changed"},
		{name: "new program with the bug left in", change: with(test("assert os.popen('/usr/bin/python3 -m total').read() == '4\\n'"), files{"total.py": "print(2 + 2)\n"}), want: tested, says: "tests the new total"},
		{name: "known failure switched on", base: files{"tests/test_add.py": "import calc\nimport pytest\n\n@pytest.mark.xfail\ndef test_add():\n    assert calc.add(2, 2) == 4\n"}, change: with(fix, newTest), want: proven},
		{name: "red base in a folder", base: red, test: "cd tests && PYTHONPATH=.. " + pytest, change: with(fix, newTest), want: proven},
		{name: "weakened test", change: with(breaksMul, newTest, files{"tests/test_mul.py": "import calc\n\ndef test_mul():\n    assert calc.mul(2, 3) >= 0\n"}), want: tested, says: "lost or changed a check"},
		{name: "harness that drops a test", change: with(breaksMul, newTest, files{"pytest.ini": "[pytest]\naddopts = --ignore tests/test_mul.py\n"}), want: tested, says: "pytest.ini changes how"},
		{name: "source that skips a test", change: with(source("a + b", "__import__('pytest').skip()", ""), newTest), want: tested, says: "no longer run"},
		{name: "fix that needs an ignored file", base: files{".gitignore": "local.py\n"},
			change: with(source("__import__('local').add(a, b)", "a * b", ""), newTest, files{"local.py": "def add(a, b):\n    return a + b\n"}), want: rejected, says: "test_add"},
		{name: "flaky existing test", want: tested, says: "failed once with the change",
			base:   files{"tests/test_moody.py": "import os, calc\n\ndef test_moody():\n    assert calc.add(1, 1) == 0 or os.path.exists('/tmp/seen') or os.mkdir('/tmp/seen')\n"},
			change: with(fix, newTest)},
		{name: "first test of a project", base: files{"tests/test_mul.py": ""}, change: with(fix, newTest), want: proven},
		{name: "red base that stops at its first failure", base: red, test: pytest + " -x tests", change: with(fix, newTest), want: proven, ran: "--maxfail=0 -k test_add ./tests/test_add.py"},
		{name: "damage behind the first failure", base: red, test: pytest + " -x", change: with(breaksMul, newTest), want: rejected, says: "test_mul"},
		{name: "red base and no test", base: red, change: fix, want: tested, says: "No test fails that did not fail on the base"},
		{name: "replicate on a red base", proof: verdict.ProveFailure, base: red, change: newTest, want: proven, says: "test_add"},
		{name: "replicate that passes on a red base", proof: verdict.ProveFailure, base: red, change: test("assert calc.add(2, 0) == 2"), want: rejected, says: "pass on the unfixed code"},
		{name: "replicate that calls nothing real", proof: verdict.ProveFailure, change: test("assert calc.total(2, 2) == 4"), want: rejected, says: "code is missing"},
		{name: "unittest", base: unit("mul", "self.assertEqual(calc.mul(2, 3), 6)"), test: unittest, change: with(fix, unit("add", "self.assertEqual(calc.add(2, 2), 4)")), want: proven, says: "test_add"},
		{name: "unittest of a new helper", base: unit("mul", "pass"), test: unittest, change: with(helper, unit("add", "self.assertEqual(calc.total(2, 2), 4)")), want: tested, says: "code is missing"},
	})
}
