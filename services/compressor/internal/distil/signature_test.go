package distil

import (
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// sighting is a gate's findings or, for a command or an agent, its output. Any goal comes first, before " => ".
func sighting(gate, text string) string {
	goal, rest, found := strings.Cut(text, " => ")
	if !found {
		goal, rest = "", text
	}
	verdict := &eventsv1.Verdict{Gate: gate}
	for i, line := range strings.Split(rest, "\n") {
		if gate != "command" && gate != "agent" {
			verdict.Findings = append(verdict.Findings, &eventsv1.Finding{Message: line, Line: int32(i)})
		}
	}
	return reasons([]*eventsv1.Verdict{verdict}, rest, []string{goal}, strings.Clone)
}

func TestOneFailureHasOneSignature(t *testing.T) {
	for _, c := range [][3]string{
		{"file", "a.md has 12 words, fewer than 30", "a.md has 7 words, fewer than 30"},
		{"file", "tides => a.md does not contain `tides`", "wind => a.md does not contain `wind`"},
		{"file", "write => a.md is empty; write its content", "a.md is empty; write its content"},
		{"outputs", "a.md is missing\nb.md is missing", "b.md is missing\na.md is missing"},
		{"readability", "a.md reads at grade 11.2, above 8\n\"One\" reads at grade 14", "a.md reads at grade 9, above 8\n\"Two\" reads at grade 12"},
		{"command", "explain the tides => no summary of explain the tides", "price a rail ticket => no summary of price a rail ticket"},
		{"command", "dial tcp 127.0.0.1:40211: refused after 1m3.5s", "dial tcp 10.0.0.7:5432: refused after 850µs"},
		{"command", "job 3F2504E0-4F89-11D3-9A0C-0305E82C3301 died at 2026-03-04T10:00:00Z", "job 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d died at 2026-03-05T11:30:09.5Z"},
		{"command", "req_8f3Kx92aQ7 refused, trace id=ab1, commit 4e1f09c", "req_Zt5m1Lp07w refused, trace id=x-99z, commit b77a0d2"},
		{"command", `got "Ann", want "Bo"`, `got "Cy Young", want "Di"`},
		{"command", `user "ann" not found in /tmp/tmp.Xy12/db.json`, `user "bo" not found in /tmp/tmp.qq/db.json`},
		{"command", "AssertionError: 'x' != 'y'; total -3", "AssertionError: 'p' != 'q'; total 1,200.50"},
		{"command", "unformatted: a.go, b.go", "unformatted: b.go, a.go"},
		{"command", "a.go:1: bad\nb.go:2: bad\nc.go:3: bad\nd.go:4: bad\ne.go:5: bad\nf.go:6: bad", "f.go:1: bad\ne.go:2: bad\nd.go:3: bad\nc.go:4: bad\nb.go:5: bad\na.go:6: bad"},
		{"command", "tests/test_a.py:12: AssertionError", "tests/test_a.py:40: AssertionError"},
		{"agent", "one answer\n(tokens: 100 out, 201 in)", "another\n(tokens: 100 out, 975 in, 142 from the cache)"},
	} {
		if a, b := sighting(c[0], c[1]), sighting(c[0], c[2]); a != b {
			t.Errorf("%q and %q differ", a, b)
		}
	}
}

func TestUnlikeFailuresHaveTheirOwnSignatures(t *testing.T) {
	for _, c := range [][3]string{
		{"file", "a.md has 12 words, fewer than 30", "a.md has 12 words, fewer than 300"},
		{"file", "a.md has 40 words, fewer than 30", "a.md has 40 words, more than 30"},
		{"file", "a.md does not contain `404`", "a.md does not contain `500`"},
		{"assert", "`data.n != 0` is false", "`data.n = 0` is false"},
		{"banned_phrases", `"game changer" is banned`, `"paradigm shift" is banned`},
		{"red_green", "the target test adds 1 and 2 still fails", "the target test adds 3 and 4 still fails"},
		{"command", "--- FAIL: TestParse/1 (0.01s)", "--- FAIL: TestParse/2 (0.01s)"},
		{"command", "--- FAIL: TestA\n1\n2\n3\n4\nFAIL", "--- FAIL: TestB\n1\n2\n3\n4\nFAIL"},
		{"command", "No module named 'yaml'", "No module named 'toml'"},
		{"command", `expected ";" but found the end`, `expected ")" but found the end`},
		{"command", "HTTP 429 from the API", "HTTP 503 from the API"},
		{"command", "error TS2345 in utf8ToUtf16", "error TS2345 in utf8ToUtf32"},
		{"command", "use a - b", "use a / b"},
		{"command", "/tmp/x/a.go is broken", "/tmp/x/b.go is broken"},
		{"agent", "out of memory", "no such file"},
	} {
		if a := sighting(c[0], c[1]); a == sighting(c[0], c[2]) {
			t.Errorf("%q and %q are both %q", c[1], c[2], a)
		}
	}
}
