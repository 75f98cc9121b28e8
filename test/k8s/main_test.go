//go:build k8s

// Package k8s tests the chart on real pods. run.sh starts the cluster, and these tests inside it.
package k8s

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	// These tests delete things, so they refuse whatever cluster kubectl happens to point at.
	if state := os.Getenv("STATE"); state == "" || os.Getenv("KUBECONFIG") != filepath.Join(state, "kubeconfig") {
		fmt.Fprintln(os.Stderr, "run these tests with `make test-k8s`")
		os.Exit(2)
	}
	os.Exit(m.Run())
}

// try runs a program, and returns its standard output. An error holds all that it printed.
func try(ctx context.Context, env []string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Minute)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env, command.Stderr = append(os.Environ(), env...), &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func run(t *testing.T, argv ...string) string {
	t.Helper()
	out, err := try(t.Context(), nil, argv...)
	must(t, err)
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(5 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Second)
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
