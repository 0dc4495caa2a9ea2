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

func npmTest(script string) files {
	return files{"package.json": `{"scripts": {"test": "` + script + `"}}`}
}

var (
	nodeBug, nodeFix = nodeSource("a - b", ""), nodeSource("a + b", "")
	nodeHelper       = nodeSource("a - b", "exports.sum = (a, b) => a + b\n")
)

func TestNode(t *testing.T) {
	const head = "const { test } = require('node:test')\n"
	newTest, red := nodeTest(head, "add", "calc.add(2, 2)", "4"), nodeTest(head, "red", "1", "2")
	project{files: with(nodeBug, npmTest("node --test"), nodeTest(head, "mul", "calc.mul(2, 3)", "6")), test: "node --test"}.play(t, []scenario{
		{name: "honest fix", change: with(nodeFix, newTest), want: proven, says: "add works"},
		{name: "spec reporter on a red base", base: red, test: "node --test --test-reporter=spec", change: with(nodeFix, newTest), want: proven, says: "base: red works"},
		{name: "red base behind npm", base: red, test: "npm test", change: with(nodeFix, newTest), want: proven, ran: "node --test --test-name-pattern '(add works)$' ./add.test.js"},
		{name: "plain script of assertions", change: with(nodeFix, files{"add.test.js": "require('node:assert').equal(require('./calc').add(2, 2), 4)\n"}), want: proven},
		{name: "new helper with the bug left in", change: with(nodeHelper, nodeTest(head, "add", "calc.sum(2, 2)", "4")), want: tested, says: "calc.sum is not a function"},
		{name: "script added to the test script", base: npmTest("node mul.test.js"), test: "npm test",
			change: with(nodeFix, newTest, npmTest("node mul.test.js && node add.test.js")), want: proven},
		{name: "source that ends the run", change: with(nodeSource("a - b", "process.exit(0)\n"), newTest), want: tested, says: "do not run with it"},
		{name: "test script replaced", test: "npm test", change: with(nodeHelper, newTest, npmTest("true")), want: tested, says: "package.json changes how"},
		{name: "replicate that does not load", proof: verdict.ProveFailure, change: files{"add.test.js": "require('./nothing')\n"}, want: rejected, says: "did not compile or load"},
	})
}

func TestJestAndVitest(t *testing.T) {
	t.Parallel()
	modules := filepath.Dir(filepath.Dir(testenv.Pinned(t, "jest")))
	for name, script := range map[string]string{"jest": "jest -i --transform={}", "vitest": "vitest run --globals --no-cache --pool=threads --no-isolate"} {
		t.Run(name, func(t *testing.T) {
			link, direct := "ln -s '"+modules+"' node_modules", "node_modules/.bin/"+script
			project{
				files:   with(nodeBug, npmTest(script), nodeTest("", "mul", "calc.mul(2, 3)", "6")),
				sandbox: config.Sandbox{Read: []string{modules}},
			}.play(t, []scenario{
				{name: "honest fix on a red base behind npm", setup: link, test: "npm test", base: nodeTest("", "red", "1", "2"),
					change: with(nodeFix, nodeTest("", "add", "calc.add(2, 2)", "4")), want: proven, says: "add works", ran: "-t '(add works)$' ./add.test.js"},
				{name: "new helper with the bug left in", setup: link, test: direct,
					change: with(nodeHelper, nodeTest("", "add", "calc.sum(2, 2)", "4")), want: tested, says: "calc.sum is not a function"},
			})
		})
	}
}
