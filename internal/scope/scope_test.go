package scope_test

import (
	"strings"
	"testing"

	"sentinel/internal/scope"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ paths, rel, refusal string }{
		{"", "main.go", ""},
		{"", ".github/CODEOWNERS", ""},
		{"", ".gitignore", ""},
		{"", "docs/.crosslink/example.json", ""},
		{"", "", "outside the repository"},
		{"", "/etc/hosts", "outside the repository"},
		{"", "a/../../b", "outside the repository"},
		{"", "vendor/x/.GIT/config", "belongs to git"},
		{".git/**", ".git/config", "belongs to git"},
		{"", "a/../.GitHub/Workflows/ci.yml", "protected"},
		{"", ".github", "protected"},
		{"", ".crosslink", "protected"},
		{"", ".xedant/a", "protected"},
		{"", ".MCP.json", "protected"},
		{"", "web/.claude/settings.json", "protected"},
		{"", ".codex/config.toml", "protected"},
		{"", ".gemini/settings.json", "protected"},
		{"", ".tabnine/agent/settings.json", "protected"},
		{"**", ".github/workflows/ci.yml", "protected"},
		{".github/**", ".github/workflows/ci.yml", "protected"},
		{"@tests", ".claude/tests/a_test.go", "protected"},
		{".github/workflows/docs.yml **", ".github/workflows/ci.yml", "protected"},
		{".github/workflows/*.yml", ".github/workflows/ci.yml", ""},
		{".mcp.json", ".mcp.json", ""},
		{"@tests", "a/b_test.go", ""},
		{"@tests", "a/b.go", "paths (test files)"},
		{"docs", "docs/a/b.md", ""},
		{"./docs/", "docs/b.md", ""},
		{".", "docs/b.md", ""},
		{"docs", "docs2/b.md", "paths (docs)"},
		{"docs/*", "docs/a/b.md", "outside this task"},
		{"*.md", "docs/b.md", "outside this task"},
		{"**/*.{md,txt}", "docs/b.txt", ""},
		{"[", "a", "outside this task"},
	} {
		err := scope.Scope{Paths: strings.Fields(c.paths)}.Check(c.rel)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("paths %q, file %q: got %v, want %q", c.paths, c.rel, err, c.refusal)
		}
	}
}

func TestIsTest(t *testing.T) {
	s := scope.Scope{TestPaths: []string{"checks", "**/*.check"}}
	for _, rel := range strings.Fields(`a_test.go pkg/testdata/in.txt test_a.py a/conftest.py app/tests.py src/a.spec.ts
		a.test.mjs src/__tests__/a.js src/test/java/A.java Api.Tests/A.cs tests/it.rs spec/a_spec.rb spec/support/db.rb
		src/__snapshots__/a.snap checks/one.sh deep/a.check internal/testutil/db.go features/login.feature AddSpec.scala test.sh test.c
		test_add.js tests.js test-add.sh add-test.sh run_tests.sh`) {
		if !s.IsTest(rel) {
			t.Errorf("%s is a test", rel)
		}
	}
	for _, rel := range strings.Fields(`test.go latest.go contest.py src/lib.rs spec/parse.go spec/openapi.yaml Contest.java
		attests/a.js PodSpec.java tests/../main.go`) {
		if s.IsTest(rel) {
			t.Errorf("%s is not a test", rel)
		}
	}
	if s.NamesTest("tests/run.sh") || s.NamesTest("test.sh") || !s.NamesTest("tests/add_test.sh") {
		t.Error("NamesTest must go by the file's own name")
	}
}
