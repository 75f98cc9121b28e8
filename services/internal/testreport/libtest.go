package testreport

import (
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

var (
	libtestOpening = regexp.MustCompile(`^(running \d+ tests?\s*$|error: could not compile )`)
	cargoBinary    = regexp.MustCompile(`^\s+Running (?:unittests )?(\S+) \(.*?([^/]+)-[0-9a-f]+(?:\.exe)?\)$`)
	cargoDocTests  = regexp.MustCompile(`^\s+Doc-tests (\S+)$`)
	libtestResult  = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ?(.*)$`)
	libtestOutput  = regexp.MustCompile(`^---- (.+) stdout ----$`)
	// A fix moves the examples below it, so their line is no part of their name.
	docTestLine = regexp.MustCompile(` ?\(line \d+\)`)
	rustPanic   = regexp.MustCompile(`panicked at (\S+\.rs):(\d+)`)
)

type libtestParser struct {
	report Report
	suite  string
	// tests are those of the binary that is running.
	tests []Test
	// outputs are by test name; the text outside any test's section is under "".
	outputs map[string]*plaintext.Excerpt
	section string
	running bool
}

// parseLibtest reads `cargo test`, best with both of its streams. A suite is
// named by its crate and its root file.
func parseLibtest(text string) (Report, error) {
	p := libtestParser{report: Report{Endings: map[string]Ending{}}}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		switch binary, crate := cargoBinary.FindStringSubmatch(line), cargoDocTests.FindStringSubmatch(line); {
		case binary != nil:
			p.end(Stopped)
			p.suite = binary[2] + " " + binary[1]
		case crate != nil:
			p.end(Stopped)
			p.suite = crate[1] + " doc-tests"
		case p.running:
			p.read(line)
		case strings.HasPrefix(line, "error: could not compile "):
			output := excerpt(text[max(0, strings.Index(text, "\nerror")):])
			p.report.Problems = append(p.report.Problems, Problem{Message: "the crate does not build", Broken: true, Output: output})
			return p.report, nil
		case libtestOpening.MatchString(line):
			p.running, p.section, p.outputs = true, "", map[string]*plaintext.Excerpt{"": newOutput()}
		}
	}
	p.end(Stopped)
	return p.report, nil
}

func (p *libtestParser) read(line string) {
	result, section := libtestResult.FindStringSubmatch(line), libtestOutput.FindStringSubmatch(line)
	last := len(p.tests) - 1
	switch {
	case strings.HasPrefix(line, "test result: "):
		p.end(Finished)
	case section != nil:
		p.section = docTestLine.ReplaceAllString(section[1], "")
		p.outputs[p.section] = newOutput()
	case result != nil && p.section == "":
		name := docTestLine.ReplaceAllString(result[1], "")
		p.tests = append(p.tests, Test{Suite: p.suite, Name: name, Status: libtestStatus(result[2])})
	case last >= 0 && p.tests[last].Status == Absent && libtestStatus(line) != Absent:
		// Output that libtest did not capture came between the name and the result.
		p.tests[last].Status = libtestStatus(line)
	default:
		p.outputs[p.section].Add(line + "\n")
	}
}

func libtestStatus(text string) Status {
	switch {
	case text == "ok":
		return Passed
	case strings.HasSuffix(text, "FAILED"):
		return Failed
	case text == "ignored", strings.HasPrefix(text, "ignored, "):
		return Skipped
	default:
		return Absent
	}
}

func (p *libtestParser) end(ending Ending) {
	if !p.running {
		return
	}
	explained := ending == Finished
	for i, test := range p.tests {
		if test.Status == Absent && ending == Stopped && i == len(p.tests)-1 {
			test.Status, test.Unfinished, test.Output = Failed, true, p.outputs[""].String()
			explained = true
		} else if output := p.outputs[test.Name]; output != nil && test.Status != Passed {
			test.Status, test.Output = Failed, output.String()
			test.File, test.Line = locate(rustPanic, test.Output)
			test.Broken = strings.Contains(test.Output, "Couldn't compile the test.")
		} else if test.Status == Absent {
			test.Status = Passed // Its "ok" ran into its own output, and it is not among the failures.
		}
		p.report.Tests = append(p.report.Tests, test)
	}
	if !explained {
		message := strings.TrimSpace(p.suite + " stopped before its tests had ended")
		p.report.Problems = append(p.report.Problems, Problem{Suite: p.suite, Message: message, Output: p.outputs[""].String()})
	}
	p.report.Endings[p.suite] = ending
	p.tests, p.running = nil, false
}
