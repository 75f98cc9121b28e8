package sandbox_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// roles are programs that tests run by starting this binary with their name.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]]()
		return
	}
	m.Run()
}

func shell(dir, script string) sandbox.Command {
	return sandbox.Command{Argv: []string{"sh", "-c", script}, Dir: dir, Env: sandbox.Environment(nil)}
}

func run(t *testing.T, command sandbox.Command) (sandbox.Exit, string) {
	t.Helper()
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	exit, err := sandbox.Run(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	return exit, output.String()
}

func TestExitAndOutput(t *testing.T) {
	t.Setenv("HOST_ONLY", "secret")
	for script, want := range map[string]struct {
		code   int
		output string
	}{
		"echo 1; echo 2 >&2; echo 3; exit 75":     {75, "1\n2\n3\n"},
		"kill -9 $$":                              {137, ""},
		"trap '' TERM; kill 0; echo spared":       {0, "spared\n"},
		"cat; echo \"[$HOST_ONLY]\"":              {0, "[]\n"},
		"sleep 60 & echo early":                   {0, "early\n"},
		"(echo >&4) 2>/dev/null || echo no-pipes": {0, "no-pipes\n"},
	} {
		exit, output := run(t, shell(t.TempDir(), script))
		if exit != (sandbox.Exit{Code: want.code}) || output != want.output {
			t.Errorf("%s: got %+v, %q; want %+v", script, exit, output, want)
		}
	}
}

func TestStreamsStayApart(t *testing.T) {
	var stdout, stderr bytes.Buffer
	prompt := strings.Repeat("prompt\n", 1<<18)
	command := shell(t.TempDir(), "cat; echo warning >&2")
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(prompt), &stdout, &stderr
	if _, err := sandbox.Run(t.Context(), command); err != nil || stdout.String() != prompt || stderr.String() != "warning\n" {
		t.Errorf("got %v, %d bytes of output, and %q", err, stdout.Len(), &stderr)
	}
}

// starved takes longer over its first write than a command needs to end.
type starved struct {
	dir     string
	written []byte
}

func (s *starved) Write(text []byte) (int, error) {
	if s.written == nil {
		if err := os.WriteFile(filepath.Join(s.dir, "go"), nil, 0o600); err != nil {
			return 0, err
		}
		time.Sleep(3 * time.Second)
	}
	s.written = append(s.written, text...)
	return len(text), nil
}

func TestASlowMachineLosesNoOutput(t *testing.T) {
	t.Parallel()
	output := &starved{dir: t.TempDir()}
	command := shell(output.dir, "echo first; until [ -e go ]; do sleep 0.01; done; echo last")
	command.Stdout = output
	if _, err := sandbox.Run(t.Context(), command); err != nil || string(output.written) != "first\nlast\n" {
		t.Errorf("got %q, %v", output.written, err)
	}
}

func TestUnreadInputDoesNotHang(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	for _, stdin := range []io.Reader{bytes.NewReader(make([]byte, 8<<20)), silent} {
		command := shell(t.TempDir(), "exit 3")
		command.Stdin = stdin
		if exit, _ := run(t, command); exit.Code != 3 {
			t.Errorf("got %+v", exit)
		}
	}
}

func TestProgramLookup(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"tool": 0o755, "plain": 0o644} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nexit 7\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		program, path string
		code          int
		cause         string
	}{
		{"tool", dir, 7, ""},
		{"tool", ".", 7, ""},
		{"./tool", "/nowhere", 7, ""},
		{"sh", dir, 127, "cannot start sh: not found in PATH"},
		{"./missing", dir, 127, "no such file"},
		{"./plain", dir, 126, "chmod +x"},
	} {
		exit, _ := run(t, sandbox.Command{Argv: []string{c.program}, Dir: dir, Env: []string{"PATH=/bin", "PATH=" + c.path}})
		if exit.Code != c.code || !strings.Contains(exit.StartError, c.cause) || (c.cause == "") != (exit.StartError == "") {
			t.Errorf("%+v: got %+v", c, exit)
		}
	}
}

func TestNothingStartsWithoutAFolderOrALiveContext(t *testing.T) {
	dir := t.TempDir()
	if _, err := sandbox.Run(t.Context(), shell(dir+"/gone", "true")); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("in a missing folder: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := sandbox.Run(ctx, shell(dir, "touch ran"))
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
		t.Errorf("when cancelled: got %v and %v", err, entries)
	}
}
