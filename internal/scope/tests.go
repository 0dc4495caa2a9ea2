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
	name := path.Base(rel)
	return s.NamesTest(rel) || inTestFolder(rel) || name == "test.sh" || name == "tests.sh"
}

// NamesTest is IsTest without test.sh and the conventions for folders, which
// also cover helpers and the scripts that run the tests.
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
	switch ext {
	case ".go", ".exs", ".dart", ".zig", ".clj":
		return ends("_test")
	case ".py":
		return strings.HasPrefix(stem, "test_") || ends("_test", "_tests") || stem == "test" || stem == "tests" || stem == "conftest"
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return ends(".test", ".spec", "-test", "_test", "-spec", ".cy", ".test-d") || strings.HasPrefix(stem, "test-") || stem == "test"
	case ".rs":
		return ends("_test", "_tests") || stem == "tests"
	case ".rb", ".lua", ".cr":
		return ends("_test", "_spec") || strings.HasPrefix(stem, "test_")
	case ".c", ".cc", ".cpp", ".cxx":
		return ends("_test", "_unittest", ".test") || strings.HasPrefix(stem, "test_") || stem == "test" || stem == "tests"
	case ".sh", ".bash":
		return ends("_test", "_unittest", ".test") || strings.HasPrefix(stem, "test_")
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
