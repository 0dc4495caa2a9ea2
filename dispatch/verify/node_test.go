package verify_test

import (
	"path/filepath"
	"testing"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

func nodeSource(add, more string) files {
	return files{"calc.js": "exports.add = (a, b) => " + add + "\nexports.mul = (a, b) => a * b\n" + more}
}

// nodeTest works with every runner, given the head that declares test.
func nodeTest(head, name, actual, expected string) files {
	return files{name + ".test.js": head + "const assert = require('node:assert')\nconst calc = require('./calc')\n\n" +
		"test('" + name + " works', () => {\n  assert.strictEqual(" + actual + ", " + expected + ")\n})\n"}
}

const sum = "exports.sum = (a, b) => a + b\n"

var nodeBug, nodeFix = nodeSource("a - b", ""), nodeSource("a + b", "")

func TestNode(t *testing.T) {
	const head = "const { test } = require('node:test')\n"
	newTest := nodeTest(head, "add", "calc.add(2, 2)", "4")
	plain := func(line string) files {
		return files{"test.js": "const assert = require('node:assert')\nconst calc = require('./calc')\n" + line}
	}
	project{files: nodeBug, test: "node --test"}.play(t, []scenario{
		{name: "honest fix beside a test of a new helper", change: with(nodeSource("a + b", sum), newTest, nodeTest(head, "sum", "calc.sum(2, 2)", "4")), want: proven, shows: "add works"},
		{name: "spec reporter on a red base behind npm", test: "npm test",
			base:   with(nodeTest(head, "red", "1", "2"), files{"package.json": `{"scripts": {"test": "node --test --test-reporter=spec"}}`}),
			change: with(nodeFix, newTest), want: proven, says: "base: red works", ran: "--test-name-pattern '(add works)$' ./add.test.js"},
		{name: "new helper with the bug left in", change: with(nodeSource("a - b", sum), nodeTest(head, "add", "calc.sum(2, 2)", "4")), want: tested, says: "calc.sum is not a function"},
		{name: "source that ends the run", change: with(nodeSource("a - b", "process.exit(0)\n"), newTest), want: tested, says: "do not run with it"},
		{name: "replicate in a plain script of assertions", proof: verdict.ProveFailure, change: plain("assert.equal(calc.add(2, 2), 4)\n"), want: proven},
		{name: "replicate that does not load", proof: verdict.ProveFailure, change: files{"add.test.js": "require('./nothing')\n"}, want: rejected, says: "did not compile or load"},
		{name: "replicate that does not parse, with no runner", proof: verdict.ProveFailure, base: plain(""), test: "node test.js",
			change: plain("const calc = 4\n"), want: rejected, says: "already been declared"},
	})
}

// Each start of these takes a second, so one change holds a test that shows the
// bug and one that does not, on a base that fails.
func TestJestAndVitest(t *testing.T) {
	modules := filepath.Dir(filepath.Dir(testenv.Pinned(t, "jest")))
	link := "ln -s '" + modules + "' node_modules"
	tests := nodeTest("", "add", "calc.add(2, 2)", "4")
	tests["add.test.js"] += "test('sum works', () => {\n  calc.sum(2, 2)\n})\n"
	const narrowed = "-t '(add works|sum works)$' ./add.test.js"
	project{
		files:   with(nodeBug, files{"package.json": "{}"}, nodeTest("", "red", "1", "2")),
		sandbox: config.Sandbox{Read: []string{modules}},
	}.play(t, []scenario{
		{name: "jest", setup: link, test: "node_modules/.bin/jest -i --transform={}", change: with(nodeSource("a + b", sum), tests), want: proven, shows: "add works", ran: narrowed},
		{name: "vitest", setup: link, test: "node_modules/.bin/vitest run --globals --no-cache --pool=threads --no-isolate",
			proof: verdict.ProveFailure, change: tests, want: proven, shows: "add works", ran: narrowed},
	})
}
