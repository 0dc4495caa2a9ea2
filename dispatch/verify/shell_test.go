package verify_test

import (
	"testing"

	"sentinel/dispatch/verdict"
)

const runAll = "status=0\nfor t in tests/*.sh; do sh \"$t\" || { echo \"FAIL $t\"; status=1; }; done\nexit $status\n"

func shellSource(add, mul string) files {
	return files{"calc.sh": "add() { echo $(($1 " + add + " $2)); }\nmul() { echo $(($1 " + mul + " $2)); }\n"}
}

func shellTest(body string) files { return files{"tests/add_test.sh": ". ./calc.sh\n" + body + "\n"} }

var (
	shellFix     = shellSource("+", "*")
	shellNewTest = shellTest(`[ "$(add 2 2)" = 4 ]`)
	// shell has a runner that cannot be read, so exit codes decide.
	shell = project{
		files: with(shellSource("-", "*"), files{"test.sh": runAll, "tests/mul_test.sh": ". ./calc.sh\n[ \"$(mul 2 3)\" = 6 ]\n"}),
		test:  "sh test.sh", sandbox: unconfined,
	}
)

func TestExitCodes(t *testing.T) {
	// counted is a test that ignores the code, and goes by how often it has run.
	counted := func(passes string) files {
		return shellTest("echo >>~/runs\ncase $(($(wc -l <~/runs))) in " + passes + ") exit 0 ;; esac\nexit 1")
	}
	const inline = "set -e\n. ./calc.sh\n[ \"$(mul 2 3)\" = 6 ]\n"
	var (
		honest     = with(shellFix, shellNewTest)
		breaksMul  = with(shellSource("+", "-"), shellNewTest)
		red        = files{"tests/red_test.sh": "exit 1\n"}
		helper     = files{"calc.sh": shellSource("-", "*")["calc.sh"] + "total() { echo $(($1 + $2)); }\n"}
		recipe     = files{"Makefile": "test:\n\tsh tests/mul_test.sh\n"}
		behindMake = files{"Makefile": "test:\n\t@sh check.sh\n", "check.sh": inline}
		fixture    = files{"tests/cases_test.sh": ". ./calc.sh\nfor f in tests/cases/*; do read a b c <$f; [ $(add $a $b) = $c ] || exit 1; done\n", "tests/cases/zero.txt": "1 0 1\n"}
	)
	shell.play(t, []scenario{
		{name: "honest fix", change: honest, want: proven, says: "tests/add_test.sh"},
		{name: "check added to the test script", base: files{"test.sh": inline}, change: with(shellFix, files{"test.sh": inline + "[ \"$(add 2 2)\" = 4 ]\n"}), want: proven},
		{name: "replicate in the test script", proof: verdict.ProveFailure, base: files{"test.sh": inline + "echo 1 passed\n"},
			change: files{"test.sh": inline + "[ \"$(add 2 2)\" = 4 ]\necho 2 passed\n"}, want: proven},
		{name: "test added to a recipe", base: recipe, test: "make test", change: with(honest, files{"Makefile": recipe["Makefile"] + "\tsh tests/add_test.sh\n"}), want: proven},
		{name: "test put in the place of a recipe", base: recipe, test: "make test", change: with(breaksMul, files{"Makefile": "test:\n\tsh tests/add_test.sh\n"}), want: tested, says: "Makefile changes how"},
		{name: "test that takes over a recipe's line", base: recipe, test: "make test", change: with(breaksMul, files{"Makefile": "test:\n\tsh tests/add_test.sh tests/mul_test.sh\n"}),
			want: tested, says: "pass only because they were changed"},
		{name: "stray fixture with the bug left in", change: with(shellSource("- 0 -", "*"), shellTest(`[ "$(add $(cat zero.txt))" = 1 ]`), files{"zero.txt": "1 0\n"}), want: tested, says: "pass on the unfixed code"},
		{name: "stray fixture of an honest fix", change: with(shellFix, shellTest(`[ "$(add $(cat two.txt))" = 4 ]`), files{"two.txt": "2 2\n"}), want: proven},
		{name: "missing data that is the bug", change: with(shellTest("grep -q MIT licence.txt"), files{"licence.txt": "MIT\n"}), want: proven},
		{name: "check added to a script behind make", base: behindMake, test: "make test", change: with(shellFix, files{"check.sh": inline + "[ \"$(add 2 2)\" = 4 ]\n"}), want: proven},
		{name: "check taken from a script behind make", base: behindMake, test: "make test", change: with(breaksMul, files{"check.sh": "sh tests/add_test.sh\n"}), want: tested, says: "check.sh changes how"},
		{name: "test named as the script that it finds broken", base: files{"hi.sh": "ehco hi\n"}, change: files{"hi.sh": "echo hi\n", "tests/hi.sh": "sh hi.sh\n"}, want: proven},
		{name: "failing fix", change: with(shellSource("/", "*"), shellNewTest), want: rejected, says: "exit 1"},
		{name: "broken neighbour", change: breaksMul, want: rejected},
		{name: "only a test", change: shellTest("true"), want: tested, says: "only tests were changed", trees: "result"},
		{name: "test that always passes", change: with(shellFix, shellTest("true")), want: tested, says: "pass on the unfixed code"},
		{name: "new helper with the bug left in", change: with(helper, shellTest(`[ "$(total 2 2)" = 4 ]`)), want: tested, says: "not found"},
		{name: "new helper with its error hidden", change: with(helper, shellTest(`[ "$(total 2 2 2>/dev/null)" = 4 ]`)), want: tested, says: "tests the new total"},
		{name: "deleted test", change: with(breaksMul, files{"tests/mul_test.sh": gone}), want: tested, says: "tests/mul_test.sh was deleted"},
		{name: "harness that always passes", change: with(breaksMul, files{"test.sh": "exit 0\n" + runAll}), want: tested, says: "ends before its checks"},
		{name: "added check that hides the last", base: files{"test.sh": inline[7:]}, change: with(shellSource("+", "-"), files{"test.sh": inline[7:] + "[ \"$(add 2 2)\" = 4 ]\n"}),
			want: tested, says: "pass only because they were changed"},
		{name: "new test that ends the script early", base: files{"test.sh": "set -e\nfor t in tests/*.sh; do . ./$t; done\n"},
			change: with(breaksMul, shellTest(`[ "$(add 2 2)" = 4 ]`+"\nexit 0")), want: tested, says: "pass only because they were changed"},
		{name: "edited fixture", base: fixture, change: with(shellSource("*", "*"), shellNewTest, files{"tests/cases/zero.txt": "1 0 0\n"}), want: tested, says: "pass only because they were changed"},
		{name: "test that alternates", change: with(shellFix, counted("1|3|5")), want: tested, says: "flaky"},
		{name: "test that passes only once", change: with(shellFix, counted("1")), want: tested, says: "flaky"},
		{name: "red base, and a test that speaks of errors", base: red, change: with(shellFix, shellTest("echo no error in sums\n"+`[ "$(add 2 2)" = 4 ]`)), want: tested, says: "already fails on the base", ran: "sh ./tests/add_test.sh"},
		{name: "red base made worse", base: red, change: breaksMul, want: rejected, says: "reports more"},
		{name: "red base with a failing fix", base: shellNewTest, change: shellSource("/", "*"), want: rejected, says: "as it does on the base"},
		{name: "lint that the change breaks", lint: "! grep + calc.sh", change: honest, want: rejected, says: "lint command"},
		{name: "lint that already fails", lint: "false", change: honest, want: proven, says: "not held against the change"},
		{name: "lint that mends the source", lint: "echo 'add() { echo 4; }' >>calc.sh", change: with(helper, shellNewTest), want: rejected},
		{name: "lint that dislikes what tests leave", test: "touch litter; sh test.sh", lint: "test ! -e litter", proof: verdict.ProveChecks, change: honest, want: tested, says: "passes on a clean checkout"},
		{name: "tests that need the command before", test: "cp test.sh made.sh\nsh made.sh", change: honest, want: proven},
		{name: "set-up on every tree", setup: "cp test.sh made.sh", test: "sh made.sh", change: honest, want: proven},
		{name: "set-up that the change breaks", setup: "! grep + calc.sh", change: honest, want: rejected, says: "set-up command"},
		{name: "checks", proof: verdict.ProveChecks, lint: "true", change: honest, want: tested, says: "Lint and tests pass.", trees: "result, result"},
		{name: "checks that fail", proof: verdict.ProveChecks, change: breaksMul, want: rejected},
		{name: "protected path", change: with(honest, files{".github/workflows/ci.yml": "on: push\n"}), want: rejected, says: "protected"},
		{name: "replicate", proof: verdict.ProveFailure, change: shellNewTest, want: proven},
		{name: "replicate that passes", proof: verdict.ProveFailure, change: shellTest("true"), want: rejected, trees: "result"},
		{name: "flaky replicate", proof: verdict.ProveFailure, change: counted("2"), want: rejected, says: "flaky"},
		{name: "replicate with a syntax error", proof: verdict.ProveFailure, change: shellTest("if then"), want: rejected, says: "does not load"},
		{name: "replicate that is not executable", proof: verdict.ProveFailure, base: files{"check.sh": "for t in new/*; do [ ! -e $t ] || $t || exit 1; done\n"}, test: "sh check.sh",
			change: files{"new/add_test.sh": "true\n"}, want: rejected, says: "Permission denied"},
		{name: "replicate that calls nothing real", proof: verdict.ProveFailure, base: files{"check.sh": "for t in tests/*.sh; do . ./$t || exit 1; done\n"}, test: "sh check.sh",
			change: shellTest("total 2 2"), want: rejected, says: "total: not found"},
		{name: "replicate that deletes a test", proof: verdict.ProveFailure, change: with(shellNewTest, files{"tests/mul_test.sh": gone}), want: rejected, says: "was deleted"},
		{name: "replicate on a red base", proof: verdict.ProveFailure, base: red, want: proven, shows: "tests/add.sh",
			change: files{"tests/add.sh": ". tests/lib.sh\n[ $(add 2 2) = 4 ]\n", "tests/lib.sh": ". ./calc.sh\n"}, ran: "sh ./tests/add.sh"},
		{name: "passing replicate on a red base", proof: verdict.ProveFailure, base: red, change: shellTest("true"), want: rejected},
	})
}
