package codingcli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLoginThatTheSandboxHidesIsTheOneThatEachCLIReads(t *testing.T) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", "/home/user")
	for i, p := range presets {
		if hidden, read := filepath.Join("/home/user", Logins()[i]), filepath.Join(p.folder(), p.loginFile); hidden != read {
			t.Errorf("%s reads %s, but %s is hidden", p.name, read, hidden)
		}
	}
}
