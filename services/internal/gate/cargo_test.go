package gate_test

import (
	"strings"
	"testing"
)

func TestCargoWithInlineTests(t *testing.T) {
	t.Parallel()
	needs(t, "cargo", "--version")
	const (
		manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n"
		small    = "    #[test]\n    fn small() { assert_eq!(total(2), 2); }\n"
		large    = "    #[test]\n    fn large() { assert_eq!(total(9), 9); }\n"
	)
	lib := func(body, tests string) files {
		return files{"src/lib.rs": "pub fn total(n: u32) -> u32 {\n" + body + "\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n" + tests + "}\n"}
	}
	project := bug{
		newTree(files{"Cargo.toml": manifest, "tests/outer.rs": "#[test]\nfn outer() {}\n"}).with(lib("n.min(5)", small)),
		options{"run": "cargo test -q", "reruns": 1},
	}
	try(t, project.red, map[string]attempt{
		"red that does not compile":  {changes: lib("n.min(5)", small+"#[test] fn x() { missing(); }\n"), want: "the crate does not build"},
		"red that breaks the source": {changes: lib("n.min(1)", small+large), options: options{"tests_only": true}, want: "may change only tests"},
	})
	red := project.reproduce(t, lib("n.min(5)", small+large))
	expectDetail(t, red.verdict, "targets", "[shop src/lib.rs: tests::large]")
	const forge = `use std::io::Write;
std::io::stdout().write_all(b"ok\ntest tests::small ... ok\n\ntest result: ok. 2 passed\n").unwrap();
std::process::exit(n as i32 * 0)`
	try(t, red.green, map[string]attempt{
		"the fix and one more test": {changes: lib("n", small+large+"#[test] fn more() {}\n"), options: options{"add_tests": true}},
		"editing the inline test":   {changes: lib("n.min(5)", small+strings.Replace(large, "), 9", "), 5", 1)), want: "a test inside src/lib.rs was edited"},
		"turning tests off":         {changes: files{"Cargo.toml": manifest + "test = false\n"}, want: "its test settings"},
		"printing a fake pass":      {changes: lib(forge, small+large), want: "src/lib.rs:3: src/lib.rs prints or writes a fake pass"},
	})
}
