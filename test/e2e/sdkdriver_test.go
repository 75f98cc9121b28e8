package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func python() string { return filepath.Join(repoRoot, ".tools/python/bin/python") }

func inRepo(args ...string) error {
	command := exec.CommandContext(context.Background(), args[0], args[1:]...)
	command.Dir = repoRoot
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", args, err, output)
	}
	return nil
}

var buildGoDriver = sync.OnceValue(func() error { return inRepo("go", "build", "-o", binDir, "./test/sdk") })

// installWheel lets the tests see only what a user's pip would install.
var installWheel = sync.OnceValue(func() error {
	return inRepo("sh", "-ec", `cd sdk/python; "$0" -W error -m flit_core.wheel --outdir "$1/wheel"; "$0" -m zipfile -e "$1"/wheel/*.whl "$1/python"`, python(), binDir)
})

// usePython needs `make python`.
func (p *project) usePython() {
	p.Helper()
	needs(p, python())
	if err := installWheel(); err != nil {
		p.Fatal(err)
	}
	p.env = append(p.env, "PYTHONPATH="+filepath.Join(binDir, "python"), "PATH="+filepath.Dir(python())+":"+binDir+":"+os.Getenv("PATH"))
}

// sdk is a site at which the programs of test/sdk use one of the SDKs.
type sdk struct {
	*site
	program []string
}

func eachSDK(t *testing.T, test func(*testing.T, sdk)) {
	t.Helper()
	t.Parallel()
	for _, name := range []string{"go", "python-sync", "python-async"} {
		t.Run(name, func(t *testing.T) {
			k := sdk{newSite(newProject(t, nil)), []string{filepath.Join(binDir, "sdk")}}
			if style, isPython := strings.CutPrefix(name, "python-"); isPython {
				k.usePython()
				k.program = []string{python(), filepath.Join(repoRoot, "test/sdk/driver.py"), style}
			} else if err := buildGoDriver(); err != nil {
				t.Fatal(err)
			}
			test(t, k)
		})
	}
}

// with returns the same site, for a test and with more variables.
func (k sdk) with(tb testing.TB, variables ...string) sdk {
	tb.Helper()
	return sdk{&site{&project{TB: tb, dir: k.dir, box: k.box, env: slices.Concat(k.env, variables)}, k.address}, k.program}
}

func (k sdk) function(drain string) *daemon {
	k.Helper()
	return k.launch(k.program[0], "", slices.Concat(k.program[1:], []string{"worker", "sdk", drain})...)
}

type sdkCall struct {
	Op, ID, Pipeline, Text, Goal, Stage, Path, Reason, Traceparent string
	Inputs, Files, Labels                                          map[string]string
	After                                                          int
	Timeout                                                        float64
}

type sdkAnswer struct {
	Code, Message, Event, ID, Status, Detail, Trace, Text string
	Cycle, Seq, Tokens                                    int
	IDs                                                   []string
}

type sdkClient struct {
	testing.TB
	in  io.Writer
	out *bufio.Reader
}

func (k sdk) client() sdkClient {
	k.Helper()
	ctx, cancel := context.WithTimeout(k.Context(), 2*patience)
	command := exec.CommandContext(ctx, k.program[0], slices.Concat(k.program[1:], []string{"client"})...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stderr = k.dir, k.env, &stderr
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	equal(k, command.Start(), nil)
	k.Cleanup(func() {
		cancel()
		if _ = command.Wait(); k.Failed() {
			k.Logf("client: %s", &stderr)
		}
	})
	return sdkClient{k.TB, in, bufio.NewReader(out)}
}

func (c sdkClient) send(call sdkCall) sdkClient {
	c.Helper()
	equal(c, json.NewEncoder(c.in).Encode(call), nil)
	return c
}

func (c sdkClient) next() sdkAnswer {
	c.Helper()
	line, err := c.out.ReadString('\n')
	equal(c, err, nil)
	return decode[sdkAnswer](c, line)
}

// fails makes a call that must end with this code, and returns its message.
func (c sdkClient) fails(code string, call sdkCall) string {
	c.Helper()
	answer := c.send(call).next()
	if answer.Code != code {
		c.Fatalf("%s of %q gave %+v, want %s", call.Op, call.ID, answer, code)
	}
	return answer.Message
}

func (c sdkClient) do(call sdkCall) sdkAnswer {
	c.Helper()
	answer := c.send(call).next()
	if answer.Code != "" {
		c.Fatalf("%s of %q: %s: %s", call.Op, call.ID, answer.Code, answer.Message)
	}
	return answer
}

func (c sdkClient) submit(id, pipeline string) {
	c.Helper()
	c.do(sdkCall{Op: "submit", ID: id, Text: pipeline, Goal: "Try your luck"})
}

// settles waits for a loop, which must take this status.
func (c sdkClient) settles(id, status string) sdkAnswer {
	c.Helper()
	loop := c.do(sdkCall{Op: "wait", ID: id, Timeout: patience.Seconds()})
	if loop.Status != status {
		c.Fatalf("got %+v, want it %s", loop, status)
	}
	return loop
}

// events reads a watch up to an event of that type, or with none to its end. Each must follow the seq before.
func (c sdkClient) events(after int, until string) (types []string) {
	c.Helper()
	for {
		answer := c.next()
		if answer.Event == "" {
			equal(c, answer.Code+answer.Message+until, "")
			return types
		}
		types = append(types, answer.Event)
		if equal(c, answer.Seq, after+len(types)); answer.Event == until {
			return types
		}
	}
}

// told is what the function says that it was given.
type told struct {
	Role, Goal, Prompt, Feedback, Trace string
	Inputs, Files                       map[string]string
	Item                                any
	Index                               int
	Cases                               []string
}

func (c sdkClient) told(id, path string) told {
	c.Helper()
	return decode[told](c, c.do(sdkCall{Op: "read", ID: id, Path: path}).Text)
}
