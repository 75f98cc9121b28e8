package testreport

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

// goPackage is a package whose tests are under way.
type goPackage struct {
	running map[string]*goTest
	done    []Test
	output  *plaintext.Excerpt
	started bool
	// finished says that the test binary printed its closing line.
	finished bool
	// blamed says that a test took the blame for a panic.
	blamed bool
}

type goTest struct {
	output *plaintext.Excerpt
	paused bool
}

type goParser struct {
	report   Report
	packages map[string]*goPackage
	// builds holds the compiler's output, by import path.
	builds map[string]string
}

var (
	goTestLine = regexp.MustCompile(`(\S+_test\.go):(\d+)`)
	// Before Go 1.24 this line is the only sign of a failed build.
	goBuildFailed = regexp.MustCompile(`^FAIL\s+(\S+) \[(build|setup) failed\]`)
	goStatuses    = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}
)

func parseGoJSON(text string) (Report, error) {
	p := goParser{report: Report{Endings: map[string]Ending{}}, packages: map[string]*goPackage{}, builds: map[string]string{}}
	for line := range strings.Lines(text) {
		var event goEvent
		switch failed := goBuildFailed.FindStringSubmatch(line); {
		case failed != nil:
			p.broken(failed[1], line)
		case json.Unmarshal([]byte(line), &event) == nil:
			p.read(event)
		case strings.HasPrefix(line, `{"Time":`), strings.HasPrefix(line, `{"Action":`):
			p.report.Problems = append(p.report.Problems, Problem{Message: "a line of the report is damaged or cut short"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.packages)) {
		p.end(goEvent{Package: name})
	}
	if len(p.report.Problems) == 0 {
		for _, name := range slices.Sorted(maps.Keys(p.builds)) {
			if output, failed := strings.CutSuffix(p.builds[name], buildFailed); failed {
				p.broken(name, output)
			}
		}
	}
	return p.report, nil
}

// buildFailed closes the output of a build that did not merely warn.
const buildFailed = "build failed\n"

func (p *goParser) read(event goEvent) {
	switch event.Action {
	case "":
		return
	case "build-output":
		p.builds[event.ImportPath] = excerpt(p.builds[event.ImportPath] + event.Output)
		return
	case "build-fail":
		p.builds[event.ImportPath] += buildFailed
		return
	}
	pkg := p.packages[event.Package]
	if pkg == nil {
		pkg = &goPackage{running: map[string]*goTest{}, output: newOutput()}
		p.packages[event.Package] = pkg
	}
	switch {
	case event.Test != "":
		pkg.read(event)
	case goStatuses[event.Action] != Absent:
		p.end(event)
	default:
		pkg.started = pkg.started || event.Action == "start"
		pkg.finished = pkg.finished || event.Output == "PASS\n" || event.Output == "FAIL\n"
		pkg.output.Add(event.Output)
	}
}

func (pkg *goPackage) read(event goEvent) {
	test := pkg.running[event.Test]
	switch status := goStatuses[event.Action]; {
	case event.Action == "run":
		pkg.running[event.Test] = &goTest{output: newOutput()}
	case status != Absent:
		result := Test{Suite: event.Package, Name: event.Test, Status: status}
		if status == Failed && test != nil {
			result.Output = test.output.String()
			result.File, result.Line = locate(goTestLine, result.Output)
			pkg.blamed = pkg.blamed || strings.Contains(result.Output, "\npanic: ")
		}
		pkg.done = append(pkg.done, result)
		delete(pkg.running, event.Test)
	case test == nil:
		pkg.output.Add(event.Output)
	case event.Action == "pause", event.Action == "cont":
		test.paused = event.Action == "pause"
	case !strings.HasPrefix(event.Output, "=== "):
		test.output.Add(event.Output)
	}
}

// end closes a package. The event has no action if the report stops short.
func (p *goParser) end(event goEvent) {
	name, pkg := event.Package, p.packages[event.Package]
	delete(p.packages, name)
	cutShort := event.Action == "" && (pkg.started || len(pkg.running) > 0)
	pkg.failUnfinished(name)
	p.report.Tests = append(p.report.Tests, pkg.done...)
	if pkg.finished {
		p.report.Endings[name] = Finished
	} else if event.Action == "fail" || cutShort {
		p.report.Endings[name] = Stopped
	}
	switch output := pkg.output.String(); {
	case slices.ContainsFunc(pkg.done, func(test Test) bool { return test.Status == Failed }):
	case event.FailedBuild != "", strings.Contains(output, " [build failed]"), strings.Contains(output, " [setup failed]"):
		p.broken(name, cmp.Or(p.builds[event.FailedBuild], output))
	case event.Action == "fail":
		problem := Problem{Suite: name, Message: name + " fails outside any test", Broken: len(pkg.done) == 0, Output: output}
		p.report.Problems = append(p.report.Problems, problem)
	case cutShort:
		p.report.Problems = append(p.report.Problems, Problem{Suite: name, Message: "the report stops before " + name + " has ended", Output: output})
	}
}

// failUnfinished blames the tests that were running when the process ended,
// unless another test's panic ended it. Benchmarks never report an end.
func (pkg *goPackage) failUnfinished(name string) {
	for _, testName := range slices.Sorted(maps.Keys(pkg.running)) {
		test := pkg.running[testName]
		if test.paused || pkg.blamed || strings.HasPrefix(testName, "Benchmark") {
			continue
		}
		result := Test{Suite: name, Name: testName, Status: Failed, Unfinished: true, Output: test.output.String()}
		result.File, result.Line = locate(goTestLine, result.Output)
		pkg.done = append(pkg.done, result)
	}
}

func (p *goParser) broken(name, output string) {
	p.report.Problems = append(p.report.Problems, Problem{Suite: name, Message: name + " does not build", Broken: true, Output: output})
}
