package codingcli

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheLoginThatTheSandboxHidesIsTheOneThatEachCLIReads(t *testing.T) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", "/home/user")
	if len(Logins()) != len(presets) {
		t.Errorf("some CLI reads its login elsewhere than in its usual place: %v", Logins())
	}
	t.Setenv("CODEX_HOME", "/srv/codex")
	if hidden := Logins(); !slices.Contains(hidden, "/srv/codex/auth.json") || !slices.Contains(hidden, "/home/user/.codex/auth.json") {
		t.Errorf("with a login moved, only these are hidden: %v", hidden)
	}
}
