package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

const limit = 1000

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == serveArgument {
		serveOnStandardStreams()
	}
	os.Exit(m.Run())
}

type bench struct {
	*testing.T
	*Box
	dir string
}

func newBench(t *testing.T, files map[string]string) bench {
	t.Helper()
	b := bench{T: t, dir: t.TempDir()}
	for name, content := range files {
		b.must(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
		b.must(os.WriteFile(b.path(name), []byte(content), 0o755))
	}
	var err error
	b.Box, err = Open(b.dir, func(line string) sandbox.Command { return b.command("sh", "-c", line) })
	b.must(err)
	t.Cleanup(b.Close)
	return b
}

func (b bench) command(argv ...string) sandbox.Command {
	return sandbox.Command{Argv: argv, Dir: b.dir, Env: sandbox.Environment(nil), Stderr: io.Discard}
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

type with = map[string]any

// expect calls a tool, whose result must be as failed says and hold all of wanted.
func (b bench) expect(failed bool, tool string, arguments any, wanted ...string) Outcome {
	b.Helper()
	text, raw := arguments.(string)
	if !raw {
		encoded, _ := json.Marshal(arguments)
		text = string(encoded)
	}
	outcome, err := b.Call(b.Context(), model.Call{ID: "1", Name: tool, Arguments: text}, limit)
	b.must(err)
	if outcome.Failed != failed || len(outcome.Text) > limit*5/4 {
		b.Fatalf("%s %s: want Failed %v within the limit, got %+v", tool, text, failed, outcome)
	}
	for _, want := range wanted {
		if !strings.Contains(outcome.Text, want) {
			b.Fatalf("%s %s: %q is missing from:\n%s", tool, text, want, outcome.Text)
		}
	}
	return outcome
}

func (b bench) gives(tool string, arguments any, wanted ...string) string {
	b.Helper()
	return b.expect(false, tool, arguments, wanted...).Text
}

func (b bench) refuses(tool string, arguments any, wanted ...string) Outcome {
	b.Helper()
	return b.expect(true, tool, arguments, wanted...)
}

func (b bench) holds(path, want string) {
	b.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		b.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

func TestFileToolsStayInTheWorkspace(t *testing.T) {
	b := newBench(t, map[string]string{"in.txt": "inside"})
	outside := filepath.Join(t.TempDir(), "kept.txt")
	b.must(os.WriteFile(outside, []byte("private"), 0o644))
	b.must(errors.Join(os.Symlink(outside, b.path("file")), os.Symlink(filepath.Dir(outside), b.path("dir")), os.Symlink("in.txt", b.path("near"))))
	relative, _ := filepath.Rel(b.dir, outside)
	for _, path := range []string{outside, relative, "file", "dir/kept.txt"} {
		for _, tool := range []string{"read_file", "write_file", "edit_file", "search", "list_files"} {
			b.refuses(tool, with{"path": path, "content": "x", "old_text": "private", "new_text": "x", "pattern": "."}, "outside the workspace")
		}
	}
	b.gives("search", with{"pattern": "private"}, "No line matches")
	b.must(os.Link(outside, b.path("hard")))
	b.refuses("write_file", with{"path": "hard", "content": "x"}, "hard link")
	b.holds(outside, "private")
	b.gives("read_file", with{"path": b.path("near")}, "1\tinside")
}

func TestPipesAndHugeFilesAreRefusedWithoutWaiting(t *testing.T) {
	b := newBench(t, map[string]string{"huge": "", "image": "\x89PNG\x00\x00\x00\x01\x02\xff"})
	b.must(errors.Join(syscall.Mkfifo(b.path("pipe"), 0o644), os.Truncate(b.path("huge"), 1<<33)))
	b.refuses("read_file", with{"path": "pipe"}, "not a regular file")
	b.refuses("write_file", with{"path": "pipe", "content": "x"}, "not a regular file")
	b.refuses("write_file", with{"path": "pipe/x", "content": "x"}, "not a directory")
	b.refuses("read_file", with{"path": "huge"}, "too large")
	b.refuses("read_file", with{"path": "image"}, "cannot be read as text")
	b.gives("search", with{"pattern": "x"}, "too large to search: 1")
	b.gives("list_files", with{"path": "pipe"}, "pipe")
}

func TestEditsKeepLineEndsTheMarkAndTheMode(t *testing.T) {
	b := newBench(t, map[string]string{"a.bat": "\uFEFFone\r\ntwo\r\nthree\r\nodd\n", "sjis.txt": "a\x82\xa0"})
	b.gives("read_file", with{"path": "a.bat"}, "1\tone\n2\ttwo\n")
	b.gives("edit_file", with{"path": "a.bat", "old_text": "one\ntwo", "new_text": "$1\n2"}, "line 1")
	b.holds(b.path("a.bat"), "\uFEFF$1\r\n2\r\nthree\r\nodd\n")
	b.gives("write_file", with{"path": "a.bat", "content": "new\n"})
	b.holds(b.path("a.bat"), "\uFEFFnew\r\n")
	b.gives("run_command", with{"command": "test -x a.bat"}, "[exit status 0]")
	b.refuses("edit_file", with{"path": "sjis.txt", "old_text": "a", "new_text": "b"}, "not UTF-8")
}

func TestAnEditMustNameOnePlace(t *testing.T) {
	b := newBench(t, map[string]string{"a.py": "x = 1\nif x:\n\tx = 1\n"})
	b.refuses("edit_file", with{"path": "a.py", "old_text": "x = 1", "new_text": "y"}, "2 times", "lines 1 and 3")
	b.refuses("edit_file", with{"path": "a.py", "old_text": "if x:\n    x", "new_text": "y"}, "line 2 differs from it only in white space")
	b.refuses("edit_file", with{"path": "b.py", "old_text": "x", "new_text": "y"}, "does not exist")
	if b.Wrote() {
		t.Error("refused edits count as writing")
	}
	b.gives("edit_file", with{"path": "a.py", "old_text": " = 1", "new_text": "", "replace_all": "true"}, "2 places")
	b.holds(b.path("a.py"), "x\nif x:\n\tx\n")
}

func TestListingAndSearchingPassOverDependencies(t *testing.T) {
	b := newBench(t, map[string]string{"z.go": "needle", "a/b.go": "hay\nneedle\n", "a/c.md": "needle", "node_modules/d.go": "needle"})
	if got := b.gives("list_files", ""); got != "z.go\na/b.go\na/c.md\n" {
		t.Errorf("listed %q", got)
	}
	if got := b.gives("search", with{"pattern": "^ne+dle$", "glob": "*.go"}); got != "a/b.go:2:needle\nz.go:1:needle\n" {
		t.Errorf("found %q", got)
	}
	b.gives("search", with{"pattern": "needle", "path": "node_modules"}, "node_modules/d.go:1")
	b.refuses("search", with{"pattern": "f("}, "backslash")
}

func TestLongOutputSaysHowToSeeTheRest(t *testing.T) {
	b := newBench(t, nil)
	b.gives("run_command", with{"command": "seq 5000; exit 3"}, "1\n2\n", "4999\n5000\n[exit status 3]", ".agentloop/output/1.txt")
	b.gives("read_file", with{"path": ".agentloop/output/1.txt", "start_line": "2500", "lines": 2}, "2501\t2501\n[lines 2500 to 2501 of 5000; go on with start_line 2502]")
	b.gives("read_file", with{"path": ".agentloop/output/1.txt"}, "go on with start_line")
	b.gives("search", with{"path": ".agentloop/output/1.txt", "pattern": "1"}, "more lines match")
	b.gives("run_command", with{"command": "mkdir many; cd many; touch $(seq 500); seq 5000 | tr -d '\n' | tee ../line"}, "bytes left out")
	b.gives("list_files", "{}", "more files, in many/")
	b.gives("read_file", with{"path": "line"}, "more bytes on this line")
	if b.Wrote() {
		t.Error("saved output counts as writing")
	}
}

func TestACommandThatHangsIsStopped(t *testing.T) {
	b := newBench(t, nil)
	b.refuses("run_command", with{"command": "sleep 600", "timeout_seconds": 1}, "stopped after 1s")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Call(ctx, model.Call{Name: "run_command", Arguments: `{"command": "true"}`}, limit); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestMalformedCallsAreExplained(t *testing.T) {
	b := newBench(t, map[string]string{"a": "kept"})
	for _, c := range [][3]string{
		{"bash", `{}`, `unknown tool "bash"; the tools are read_file`},
		{"write_file", `{"path": "a", "content": "cut`, "one JSON object"},
		{"write_file", `["a"]`, "one JSON object"},
		{"write_file", `{"path": "a", "text": "x"}`, `"content" is missing; it takes path, content`},
		{"write_file", `{"path": "a", "content": 1}`, `"content" must be of type string`},
	} {
		if !b.refuses(c[0], c[1], c[2]).Malformed {
			t.Errorf("%s is not marked as malformed", c[1])
		}
	}
	b.gives("read_file", `"{\"path\": \"a\", \"lines\": null}"`, "kept")
}
