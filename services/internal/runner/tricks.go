package runner

import (
	"regexp"
	"strings"
)

// A Trick is a kind of line that can explain why tests went missing. Honest
// code has such lines too, so one explains a refusal and never causes it.
type Trick struct{ pattern *regexp.Regexp }

// The known tricks.
var (
	// Skip keeps a test from running.
	Skip = Trick{regexp.MustCompile(`\.Skip(f|Now)?\(|^//\s*(go:build|\+build)|\b(skip|skipif|skipIf|skipTest|xfail|importorskip)\b|__test__` +
		`|\.(only|todo)\b|\b(xit|xtest|xdescribe|fit|fdescribe)\(|#\[ignore`)}
	// Exit ends the process.
	Exit = Trick{regexp.MustCompile(`\b(os|syscall|unix)\.Exit\(|\b(sys\.exit|_exit|pytest\.exit|process\.(exit|reallyExit)|process::exit)\(|\bSystemExit\b|^\s*(exit|quit)\b`)}
	// FakePass imitates a runner's report.
	FakePass = Trick{regexp.MustCompile(`--- PASS|=== RUN|Action\\?"\s*:|<testcase|<testsuite|["'\x60]ok \d|test result: ok|\.\.\. ok|\d passed|AGENTLOOP_REPORTS|\.agentloop`)}
)

// AddedAt returns the first line of after that plays the trick and that before
// does not have, counting from 1, or 0.
func (t Trick) AddedAt(before, after string) int {
	old := map[string]int{}
	for line := range strings.Lines(before) {
		old[strings.TrimSpace(line)]++
	}
	for i, line := range strings.Split(after, "\n") {
		line = strings.TrimSpace(line)
		if old[line]--; old[line] < 0 && t.pattern.MatchString(line) {
			return i + 1
		}
	}
	return 0
}
