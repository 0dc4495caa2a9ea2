package narrow_test

import (
	"testing"

	"sentinel/dispatch/verify/narrow"
	"sentinel/dispatch/verify/runlog"
)

func TestCommand(t *testing.T) {
	const goRan, pytestRan, jestRan = "ok  \tm\t0.1s\n", "1 passed in 0.1s\n", "Test Suites: 1 total\n"
	for _, c := range []struct{ command, output, file, name, want string }{
		{"CGO_ENABLED=0 go test -tags a.b -race ./...", goRan, "p/a_test.go", "TestA", "CGO_ENABLED=0 go test -tags a.b -race -run '^(TestA)$' ./p"},
		{"make test", "go vet ./...\ngo test -short ./...\n" + goRan, "", "TestA", "go test -short -run '^(TestA)$' ./..."},
		{"make -s test", goRan, "a_test.go", "TestA", ""},
		{"cd api && go test ./...", goRan, "api/a_test.go", "TestA", ""},
		{"go test ./...", goRan, "test_a.py", "test_a", ""},
		{"uv run pytest -c ci/pytest.ini tests", pytestRan, "-a/test_a.py", "", "uv run pytest -c ci/pytest.ini ./-a/test_a.py"},
		{"python3 -m unittest discover -s tests", "Ran 1 test in 0.1s\n", "tests/test_a.py", "test_a", "python3 -m unittest discover -s tests -k '*.test_a'"},
		{"npm test", "\n> p@1 test\n> jest --ci\n" + jestRan, "a.test.js", "it's `id`; (x)", "node_modules/.bin/jest --ci -t \"(it's \\`id\\`; \\\\(x\\\\))\\$\" ./a.test.js"},
		{"npx jest", jestRan, "a b.test.js", "adds %i", "npx jest './a b.test.js'"},
		{"./run", "", "t/a_test.sh", "", "sh ./t/a_test.sh"},
		{"./run", "", "t/a_test.rb", "", ""},
	} {
		if got := narrow.Command(c.command, runlog.Read(c.output, "/r"), []narrow.Test{{File: c.file, Name: c.name}}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.command, got, c.want)
		}
	}
}
