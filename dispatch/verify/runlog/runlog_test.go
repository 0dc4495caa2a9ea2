package runlog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch/verify/runlog"
)

const summing = "=== short test summary info ===\n"

// The tests of package verify read the real runners. These are the forms that
// are slow or awkward to provoke.
var outputs = map[string]struct{ output, want string }{
	"plain script": {"checking\nFAIL tests/a.sh\nok 1 - not from node\n", "[] passes 0"},
	"go, quiet, two packages": {
		"--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x_y (0.00s)\nFAIL\nFAIL\tm/a\t0.1s\nFAIL\tm/b [build failed]\nok  \tm/c\t(cached)\n",
		"[go test] m/a TestA/x_y; broken m/b; passes 0",
	},
	"go, exit in a test": {
		"=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestP\n=== PAUSE TestP\n=== RUN   TestB\nfatal error: stack overflow\nFAIL\tm\t1.0s\n",
		"[go test] m TestB; stopped; passes 1",
	},
	"go, panic beside a parallel test": {
		"=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n=== PAUSE TestB\n=== CONT  TestA\n=== CONT  TestB\n--- FAIL: TestB (0.05s)\npanic: boom [recovered]\nFAIL\tm\t0.1s\n",
		"[go test] m TestB; stopped; passes 0",
	},
	"go, panic before any test": {"panic: in init\nFAIL\tm\t0.0s\n", "[go test] broken m; passes 0"},
	"go, a passing test that prints a failure": {
		"=== RUN   TestA\n--- FAIL: TestInner (0.00s)\n--- PASS: TestA (0.00s)\nPASS\nok  \tm\t0.0s\n", "[go test] passes 1",
	},
	"pytest, colour and CRLF": {
		summing + "\x1b[31mFAILED\x1b[0m t/test_a.py::T::test_p[a - b] - assert 0\r\nERROR t/test_a.py::test_f\r\n=== 1 failed, 2 passed, 1 error in 0.04s ===\r\n",
		"[pytest] t/test_a.py T::test_p[a - b]; broken t/test_a.py::test_f; passes 2",
	},
	"pytest, short traceback": {
		"____ test_a ____\ntest_a.py:3: in test_a\n    f()\n/r/calc.py:2: in f\n    return c\nE   NameError: name 'c' is not defined\n" + summing + "FAILED test_a.py::test_a\n1 failed in 0.1s\n",
		"[pytest] test_a.py test_a absent in \"calc.py\"; passes 0",
	},
	"pytest, wrong value": {
		summing + "FAILED test_a.py::test_a - AttributeError: 'NoneType' object has no attribute 'x'\n1 failed in 0.1s\n", "[pytest] test_a.py test_a; passes 0",
	},
	"pytest, very quiet, with a test that prints an error": {
		"ERROR settings.ini\n" + summing + "FAILED test_a.py::test_a - assert 0\nPASSED test_a.py::test_b\n", "[pytest] test_a.py test_a; passes 1",
	},
	"unittest, module that does not load": {
		"======\nERROR: test_b (unittest.loader._FailedTest.test_b)\n------\nImportError: x\n\nRan 3 tests in 0.001s\n\nFAILED (errors=1, skipped=1)\n",
		"[unittest] broken test_b; passes 1",
	},
	"jest, with the closing summary": {
		"FAIL web src/a.test.ts (5.1 s)\n  ● Console\n  ● grp › adds\n\n    TypeError: (0 , _calc.sum) is not a function\n\n      at Object.<anonymous> (src/a.test.ts:4:17)\n" +
			"FAIL ./b.test.js\n  ● Test suite failed to run\nSummary of all failing tests\nFAIL src/a.test.ts\n  ● grp › adds\nTest Suites: 2 failed, 2 total\nTests:       1 failed, 2 passed, 3 total\n",
		"[jest] src/a.test.ts grp > adds absent in \"src/a.test.ts\"; broken b.test.js; passes 2",
	},
	"vitest, tests that share an error": {
		"⎯⎯ Failed Suites 1 ⎯⎯\n FAIL  b.test.js [ b.test.js ]\nError: x\n⎯⎯ Failed Tests 2 ⎯⎯\n FAIL  |web| a.test.js > one\n FAIL  |web| a.test.js > two\n" +
			"ReferenceError: c is not defined\n ❯ add calc.js:1:9\n Test Files  2 failed (2)\n      Tests  2 failed | 1 passed (3)\n",
		"[vitest] a.test.js one absent in \"calc.js\"; a.test.js two absent in \"calc.js\"; broken b.test.js; passes 1",
	},
	"node, a file that does not load after a failed assertion": {
		"not ok 1 - a \\# 1\n  ---\n  location: '/r/a.test.js:3:1'\n  name: 'AssertionError'\n  ...\n# Error: Cannot find module './x'\n" +
			"not ok 2 - /r/b.test.js\n  ---\n  location: '/r/b.test.js:1:1'\n  ...\nnot ok 3 - later # TODO\n# tests 3\n# pass 0\n# duration_ms 2.5\n",
		"[node --test]  a # 1; broken b.test.js; passes 0",
	},
	"cargo, quiet": {
		"running 2 tests\nf --- FAILED\n\nfailures:\n\n---- f stdout ----\n\nfailures:\n    f\n    src/lib.rs - a (line 9)\n\ntest result: FAILED. 1 passed; 2 failed; 0 ignored\n\nerror: test failed, to rerun pass `--test it`\n",
		"[cargo test]  f;  src/lib.rs - a; stopped; passes 1",
	},
}

func describe(l *runlog.Log) string {
	var parts []string
	for _, f := range l.Failed {
		part := f.Suite + " " + f.Name
		if f.Absent.Message != "" {
			part += fmt.Sprintf(" absent in %q", f.Absent.RaisedIn)
		}
		parts = append(parts, part)
	}
	for _, name := range l.Broken {
		parts = append(parts, "broken "+name)
	}
	if l.Stopped {
		parts = append(parts, "stopped")
	}
	return fmt.Sprintf("%s %s", l.Runners, strings.Join(append(parts, fmt.Sprint("passes ", l.Passes)), "; "))
}

func TestRead(t *testing.T) {
	for name, c := range outputs {
		if got := describe(runlog.Read(c.output, "/r")); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAbsenceInUnreadableOutput(t *testing.T) {
	const noise = "ImportError: optional speed-ups are off\n"
	for output, want := range map[string]bool{
		"want 4, got 0":                                    false,
		"Error: expected 'x is not a function'":            false,
		"SyntaxError: Unexpected token 'a', is not valid":  false,
		"t.sh: line 3: total: command not found":           true,
		"SyntaxError: Cannot use import statement":         true,
		"SyntaxError: expected ':'":                        true,
		"bash: total.sh: No such file or directory":        true,
		"t.sh: line 3: bin/total: No such file":            true,
		"t.sh: line 3: out.txt: No such file":              false,
		"A.java:7: error: cannot find symbol":              true,
		"a.c:(.text+0x9): undefined reference to `total'":  true,
		"a.ts(1,10): error TS2305: no exported member":     true,
		"NoMethodError: undefined method `total' for Calc": true,
	} {
		got := runlog.Read(noise+output, "/r").Absence(runlog.Read(noise, "/r"))
		if (got.Message != "") != want {
			t.Errorf("%q: got %+v", output, got)
		}
	}
}

func TestComplainsMore(t *testing.T) {
	const before = "FAIL old_test.sh (3 ms)\n4 passed, 1 failed\n"
	for after, want := range map[string]bool{
		"FAIL old_test.sh (12 ms)\n5 passed, 1 failed\n":                    false,
		"running error_test.sh\nok - reports an error\nfails cleanly: OK\n": false,
		"FAIL other_test.sh\n":  true,
		"not ok 3 - multiplies": true,
		"3 passed, 2 failed\n":  true,
	} {
		if got := runlog.Read(after, "/r").ComplainsMore(runlog.Read(before, "/r"), new(runlog.Log), []string{"tests/error_test.sh"}); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestEnvKeepsTheUsersFlags(t *testing.T) {
	if env := runlog.Env([]string{"GOFLAGS=-x", "GOFLAGS=-mod=vendor"}, true); !slices.Contains(env, "GOFLAGS=-mod=vendor -test.v -count=1") {
		t.Errorf("got %q", env)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		l := runlog.Read(output, "/r")
		for _, failure := range l.Failed {
			if l.Clears(failure.Test, l) || len(failure.Declared()) == 0 {
				t.Errorf("%+v both fails and passes, or has no name", failure)
			}
		}
	})
}
