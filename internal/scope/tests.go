package scope

import (
	"path"
	"slices"
	"strings"
)

// IsTest reports whether rel is a test or something that only tests use, such
// as a fixture, by its ecosystem's conventions or by TestPaths.
func (s Scope) IsTest(rel string) bool {
	rel = path.Clean(rel)
	runners := []string{"test.sh", "tests.sh", "run_tests.sh", "run-tests.sh", "runtests.sh"}
	return s.NamesTest(rel) || inTestFolder(rel) || slices.Contains(runners, path.Base(rel))
}

// NamesTest is IsTest without the scripts that run the tests, and without the
// conventions for folders, which also cover helpers.
func (s Scope) NamesTest(rel string) bool {
	rel = path.Clean(rel)
	return testName(path.Base(rel)) || slices.ContainsFunc(s.TestPaths, func(glob string) bool { return covers(glob, rel) })
}

func testName(name string) bool {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
	}
	starts := strings.HasPrefix(stem, "test_") || strings.HasPrefix(stem, "test-")
	switch ext {
	case ".go", ".exs", ".dart", ".zig", ".clj":
		return ends("_test")
	case ".py":
		return starts || ends("_test", "_tests") || stem == "test" || stem == "tests" || stem == "conftest"
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return starts || ends(".test", ".tests", ".spec", "-test", "_test", "-spec", "_spec", ".cy", ".test-d") || stem == "test" || stem == "tests"
	case ".rs":
		return ends("_test", "_tests") || stem == "tests"
	case ".rb", ".lua", ".cr":
		return starts || ends("_test", "_spec")
	case ".c", ".cc", ".cpp", ".cxx":
		return starts || ends("_test", "_unittest", ".test") || stem == "test" || stem == "tests"
	case ".sh", ".bash":
		return starts || ends("_test", "-test", "_spec", "_unittest", ".test")
	case ".scala", ".groovy":
		return ends("Test", "Tests", "Spec", "Suite")
	case ".java", ".kt", ".cs", ".fs", ".php", ".swift":
		return ends("Test", "Tests")
	case ".snap", ".ambr", ".golden", ".bats", ".feature", ".phpt":
		return true
	}
	return false
}

func inTestFolder(rel string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(rel)), "/") {
		switch folder {
		case "test", "tests", "__tests__", "testdata", "test_data", "test-data", "e2e", "cypress", "androidtest",
			"fixtures", "__fixtures__", "testfixtures", "__snapshots__", "__mocks__",
			"testutil", "testutils", "test_utils", "test-utils", "testhelpers", "test_helpers", "test-helpers",
			"unittests", "unit_tests", "integration_tests", "integration-tests":
			return true
		case "spec":
			// Elsewhere the word means a specification.
			switch path.Ext(rel) {
			case ".rb", ".js", ".mjs", ".ts", ".lua", ".cr":
				return true
			}
		}
		if strings.HasSuffix(folder, ".tests") {
			return true
		}
	}
	return false
}
