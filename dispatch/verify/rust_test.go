package verify_test

import "testing"

func TestRust(t *testing.T) {
	source := func(add, more string) files {
		return files{"src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    " + add + "\n}\n" + more}
	}
	inFile := func(check string) string {
		return "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn inside() {\n        " + check + ";\n    }\n}\n"
	}
	test := func(function string) files {
		return files{"tests/add.rs": "#[test]\nfn adds() {\n    assert_eq!(calc::" + function + "(2, 2), 4);\n}\n"}
	}
	const manifest = "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n\n[profile.dev]\ndebug = false\n"
	red := inFile("assert!(false)")
	project{files: with(source("a - b", ""), files{"Cargo.toml": manifest}), test: "cargo test --offline"}.play(t, []scenario{
		{name: "honest fix on a red base", base: source("a - b", red), change: with(source("a + b", red), test("add")), want: proven, says: "adds", ran: "--no-fail-fast --offline --test add -- adds"},
		{name: "test in the same file", change: source("a + b", inFile("assert_eq!(super::add(2, 2), 4)")), want: tested, says: "same files as the fix", trees: "result"},
		{name: "new helper with the bug left in", change: with(source("a - b", "pub fn sum(a: i32, b: i32) -> i32 {\n    a + b\n}\n"), test("sum")), want: tested, says: "did not compile"},
	})
}
