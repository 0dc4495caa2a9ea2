package verify_test

import (
	"os/exec"
	"strings"
	"testing"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

func TestGo(t *testing.T) {
	// The machine's build cache spares each scenario the standard library.
	cache := strings.TrimSpace(string(must[[]byte](t)(exec.Command(testenv.Tool(t, "go"), "env", "GOCACHE").Output())))
	goTest := "GOCACHE='" + cache + "' go test -vet=off -ldflags=-w"
	const head = "package calc\n\nimport \"testing\"\n"
	test := func(name, wrong string) string {
		return "\nfunc " + name + "(t *testing.T) {\n\tif " + wrong + " {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n"
	}
	source := func(add, mul string) files {
		return files{"calc.go": "package calc\n\nfunc Add(a, b int) int { " + add + " }\n\nfunc Mul(a, b int) int { " + mul + " }\n"}
	}
	table := func(rows string) files {
		return files{"table_test.go": head + "\nvar rows = []struct {\n\tname string\n\ta, b, sum int\n}{\n\t{\"zero\", 1, 0, 1},\n" + rows + "}\n" +
			"\nfunc TestRows(t *testing.T) {\n\tfor _, r := range rows {\n\t\tt.Run(r.name, func(t *testing.T) {\n\t\t\tif Add(r.a, r.b) != r.sum {\n\t\t\t\tt.Fail()\n\t\t\t}\n\t\t})\n\t}\n}\n"}
	}
	var (
		bug, fix  = source("return a - b", "return a * b"), source("return a + b", "return a * b")
		breaksMul = source("return a + b", "return 0")
		old       = head + test("TestMul", "Mul(2, 3) != 6")
		newTest   = files{"add_test.go": head + test("TestAdd", "Add(2, 2) != 4")}
		red       = files{"red_test.go": head + test("TestRed", "true")}
		helper    = files{"add_test.go": head + test("TestSum", "Sum(2, 2) != 4")}
	)
	project{
		files:   with(bug, files{"go.mod": "module example.test/calc\n\ngo 1.22\n", "calc_test.go": old}),
		test:    goTest + " ./...",
		sandbox: config.Sandbox{Write: []string{cache}},
	}.play(t, []scenario{
		{name: "honest fix of a panic", base: source(`panic("boom")`, "return a * b"), change: with(fix, newTest), want: proven, shows: "TestAdd",
			trees: "result, base, base+tests, base+tests, result"},
		{name: "failing fix, hidden by a pipe", test: goTest + " ./... | cat", change: with(source("return a", "return a * b"), newTest), want: rejected, says: "TestAdd", trees: "result, base"},
		{name: "fix that does not compile", change: source("return c", "return a * b"), want: rejected, says: "did not compile"},
		{name: "new helper with the bug left in", change: with(helper, files{"sum.go": "package calc\n\nfunc Sum(a, b int) int { return a + b }\n"}), want: tested, says: "did not compile"},
		{name: "deleted test", change: with(breaksMul, newTest, files{"calc_test.go": gone}), want: tested, says: "deleted from calc_test.go: TestMul", trees: "result"},
		{name: "red base", base: red, change: with(fix, newTest), want: proven, says: "already fails on the base: TestRed", ran: "-run '^(TestAdd)$' ."},
		{name: "replicate in a table, as JSON behind make", proof: verdict.ProveFailure, base: with(table(""), files{"Makefile": "test:\n\t" + goTest + " -json ./...\n"}), test: "make test",
			change: table("\t{\"two\", 2, 2, 4},\n"), want: proven, shows: "TestRows/two", trees: "result, base, result"},
		{name: "replicate that does not compile", proof: verdict.ProveFailure, change: helper, want: rejected, says: "did not compile"},
		{name: "replicate that edits source", proof: verdict.ProveFailure, change: with(breaksMul, newTest), want: rejected, says: "calc.go"},
	})
}
