package runner_test

import (
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

func TestRustTestsAreToldFromSource(t *testing.T) {
	const original = "/// ```\n/// assert!(ok());\n/// ```\n" + `pub fn pick<'a>(s: &'a str) -> char { let _ = r#"}" {"#; /* } /* { */ */ '}' }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn one() { assert_eq!(pick("\"}"), '}'); }
    // MORE
}

pub const LIMIT: u32 = 5;
`
	type difference struct{ source, edited, added bool }
	before := runner.ParseRust(original)
	for _, c := range []struct {
		old, replacement string
		want             difference
	}{
		{"{ assert_eq!", "{\n// why\nassert_eq!", difference{}},
		{"= 5", "= 6", difference{source: true}},
		{"*/ '}'", "*/ 'x'", difference{source: true}},
		{"// MORE", "#[tokio::test] async fn two() {}", difference{added: true}},
		{"= 5;", "= 5; #[cfg(test)] mod more { fn helper() {} }", difference{added: true}},
		{"// MORE", "fn pick(_: &str) -> char { '}' }", difference{edited: true, added: true}},
		{"#[test]", "#[test] #[ignore]", difference{edited: true, added: true}},
		{"#[cfg(test)]", "#[cfg(test)] #[cfg(any())]", difference{edited: true, added: true}},
		{"assert!(ok());", "", difference{edited: true}},
	} {
		after := runner.ParseRust(strings.Replace(original, c.old, c.replacement, 1))
		got := difference{source: after.Source != before.Source}
		if got.edited, got.added = after.CompareTests(before); got != c.want {
			t.Errorf("%q in place of %q gives %+v, want %+v", c.replacement, c.old, got, c.want)
		}
	}
}
