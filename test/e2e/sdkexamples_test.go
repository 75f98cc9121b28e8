package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	namedProgram = regexp.MustCompile("(?ms)^```\\w+\n(?:#|//) (\\S+)\n(.*?)^```")
	shownOutput  = regexp.MustCompile("(?ms)^```text\n(.*?)^```")
)

// copyPrograms starts a server, writes out the programs of a page of the manual, and returns what it says that they print.
func copyPrograms(p *project, name string) string {
	p.Helper()
	address, page := serveAll(p, "--no-auth", "--workers", "0").address, p.read(filepath.Join(repoRoot, "docs", name))
	for _, program := range namedProgram.FindAllStringSubmatch(page, -1) {
		p.write(program[1], strings.ReplaceAll(program[2], "127.0.0.1:7420", address))
	}
	return shownOutput.FindStringSubmatch(page)[1]
}

func TestTheGoSDKsManualWorks(t *testing.T) {
	p := newProject(t, nil)
	want := copyPrograms(p, "sdk-go.md")
	for _, name := range []string{"crier", "submit"} {
		equal(t, inRepo("go", "build", "-o", p.path(name+".bin"), p.path(name+"/main.go")), nil)
	}
	newSite(p).launch(p.path("crier.bin"), "")
	equal(t, p.sh("./submit.bin"), want)
}

func TestThePythonSDKsManualWorks(t *testing.T) {
	p := newProject(t, nil)
	p.usePython()
	want := copyPrograms(p, "sdk-python.md")
	newSite(p).launch(python(), "", p.path("crier.py"))
	equal(t, p.sh("python submit.py"), want)
	equal(t, p.sh(`cd "$PYTHONPATH/agentloop"; ls py.typed service/v1/gateway_pb2.pyi`), "py.typed\nservice/v1/gateway_pb2.pyi\n")
}

func TestALangGraphGraphIsAStageThroughTheSDK(t *testing.T) {
	p := newProject(t, nil)
	p.usePython()
	// The tester's own settings could send the graph's runs to LangSmith.
	p.env = append(p.env, "EXAMPLE="+filepath.Join(repoRoot, "examples/langgraph"), "LANGSMITH_TRACING_V2=false")
	serveAll(p, "--no-auth", "--workers", "0")
	newSite(p).launch(python(), "", filepath.Join(repoRoot, "examples/langgraph/worker.py"))
	summary, refusedOnce := strings.CutPrefix(p.sh(`python "$EXAMPLE/submit.py" "$EXAMPLE/notice.txt"`), "cycle 1: stage_failed\ncycle 2: stage_passed\n")
	if !refusedOnce || len(strings.Fields(summary)) > 40 {
		t.Fatal(summary)
	}
	contains(t, summary, "The bakery will close for repairs")
	contains(t, p.run(0, "memory", "list").out(), "negative-cases/", "positive-cases/")
}
