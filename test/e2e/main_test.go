// Package e2e drives the built binary as a user would.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var binDir, repoRoot string

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

func build() (err error) {
	if repoRoot, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if binDir, err = os.MkdirTemp("", "agentloop-e2e-"); err != nil {
		return err
	}
	command := exec.CommandContext(context.Background(), "go", "build", "-o", binDir, "./services/agentloop", "./examples/repair-agent")
	command.Dir, command.Stderr = repoRoot, os.Stderr
	return command.Run()
}

// baseEnv is the tester's environment without their agentloop settings but for
// the kind of sandbox, and with workspaces that go when the test does.
func baseEnv(tb testing.TB) []string {
	tb.Helper()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "AGENTLOOP_") || strings.HasPrefix(variable, "OTEL_") ||
			strings.HasPrefix(variable, "TRACEPARENT=") || strings.HasPrefix(variable, "GOWORK=")
	})
	return append(env, "PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH"), "AGENTLOOP_WORK_DIR="+tb.TempDir(),
		"AGENTLOOP_SANDBOX="+os.Getenv("AGENTLOOP_SANDBOX"))
}

// needs skips a test on a machine without a program. In CI it fails instead.
func needs(tb testing.TB, program string) {
	tb.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		tb.Fatalf("CI must have %s", program)
	} else if err != nil {
		tb.Skip("needs " + program)
	}
}
