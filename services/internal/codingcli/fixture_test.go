package codingcli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// user has an empty environment and a scratch home, whose bin holds the stand-ins.
type user struct {
	*testing.T
	home string
	log  *sandbox.Capture
	job  codingcli.Job
}

func newUser(t *testing.T, cli string) *user {
	t.Helper()
	u := &user{T: t, home: t.TempDir(), log: sandbox.NewCapture(1 << 20)}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", u.home)
	t.Setenv("PATH", filepath.Join(u.home, "bin"))
	samples, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	u.job = codingcli.Job{Agent: &eventsv1.CliAgent{Preset: cli, Model: "some-model"}, TempDir: t.TempDir(), Command: sandbox.Command{
		Dir: u.home, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + u.home, "SAMPLE=" + filepath.Join(samples, cli+".jsonl")},
		Stdin: strings.NewReader("The prompt."), Stdout: u.log, Timeout: time.Minute,
	}}
	return u
}

func (u *user) write(name, content string) {
	u.Helper()
	path := filepath.Join(u.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		u.Fatal(err)
	}
}

func (u *user) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(u.home, name))
	return string(content)
}

// run runs a shell script in the CLI's place. $SAMPLE has the shapes of the real one's lines.
func (u *user) run(script string) (codingcli.Result, error) {
	u.Helper()
	u.write("bin/"+u.job.Agent.GetPreset(), "#!/bin/sh\nPATH=/usr/bin:/bin\n"+script)
	return codingcli.Run(u.Context(), u.job)
}

func (u *user) succeeds(script string) codingcli.Result {
	u.Helper()
	result, err := u.run(script)
	if err != nil || result.Failure != "" {
		u.Fatalf("%v %s\n%s", err, result.Failure, u.log.Bytes())
	}
	return result
}

// holds checks that text has each of wanted, or lacks it if it starts with "!".
func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if part, unwanted := strings.CutPrefix(want, "!"); strings.Contains(text, part) == unwanted {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}
