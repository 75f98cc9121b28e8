package testreport

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// The tab keeps out the "ok" lines of plain `go test`.
	tapPoint     = regexp.MustCompile(`^(not )?ok(?: +(\d+))?(?:$|[ :] *(?:- *)?([^\t ].*)?$)`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(#.*)?$`)
	tapDirective = regexp.MustCompile(`(?i)(^|[^\\])#\s*(skip|todo\b)`)
	tapTime      = regexp.MustCompile(`\s*# time=\S+| in \d+ms$`)
	tapLocation  = regexp.MustCompile(`(?m)^\s*(?:location|at): ['"]?([^'"\s]+?):(\d+)`)
	tapSuite     = regexp.MustCompile(`(?m)^\s*type: '?suite'?$`)
	tapUnescape  = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

type tapParser struct {
	lines  []string
	report Report
	bailed bool
}

// tapLevel is the top level, or the subtests of one test.
type tapLevel struct {
	tests            []Test
	planned, counted int
	hasPlan          bool
	numbers          map[string]bool
}

// parseTAP counts subtests and their parents, but not groups that only hold tests.
func parseTAP(text string) (Report, error) {
	p := tapParser{lines: strings.Split(text, "\n"), report: Report{Endings: map[string]Ending{}}}
	top := p.level(0, nil)
	if !top.hasPlan && !p.bailed {
		p.stopped("the TAP has no plan (1..N), so it may be cut short")
	}
	p.report.Tests = top.tests
	return p.report, nil
}

func (p *tapParser) stopped(message string) {
	p.report.Problems = append(p.report.Problems, Problem{Message: message})
	p.report.Endings[""] = Stopped
}

// level reads lines until a test point or plan is indented less than depth.
// Subtests come before their parent, so those of its first test may be read already.
func (p *tapParser) level(depth int, subtests []Test) tapLevel {
	level := tapLevel{numbers: map[string]bool{}}
	comments := newOutput()
	for len(p.lines) > 0 && !p.bailed {
		line, indent := dedent(p.lines[0])
		point, plan := tapPoint.FindStringSubmatch(line), tapPlan.FindStringSubmatch(line)
		if (point != nil || plan != nil || line == "}") && indent < depth {
			break
		}
		if (point != nil || plan != nil) && indent > depth {
			subtests = p.level(indent, subtests).tests
			continue
		}
		p.lines = p.lines[1:]
		switch {
		case point != nil:
			level.add(p.point(point, depth, level.counted+1, subtests, comments.String()), point[2])
			subtests, comments = nil, newOutput()
		case plan != nil:
			planned, _ := strconv.Atoi(plan[1]) // An absurd plan comes out as the largest number.
			level.planned, level.hasPlan = level.planned+planned, true
			clear(level.numbers) // A script may print several documents in a row.
		case strings.HasPrefix(strings.ToLower(line), "bail out!"):
			p.stopped("the tests bailed out")
			p.report.Problems[len(p.report.Problems)-1].Output = line
			p.bailed = true
		case strings.HasPrefix(line, "#"):
			comments.Add(line + "\n")
		}
	}
	level.tests = append(level.tests, subtests...)
	if level.hasPlan && level.planned != level.counted && !p.bailed {
		p.stopped(fmt.Sprintf("the TAP plan promises %d tests, but %d were reported", level.planned, level.counted))
	}
	return level
}

// add counts a test point towards the plan, unless its number is a repeat.
func (l *tapLevel) add(tests []Test, number string) {
	l.tests = append(l.tests, tests...)
	if number == "" || !l.numbers[number] {
		l.counted++
	}
	l.numbers[number] = true
}

// point returns a test point's subtests, and then the test itself.
func (p *tapParser) point(match []string, depth, position int, subtests []Test, comments string) []Test {
	name, braced := strings.CutSuffix(match[3], " {")
	test := Test{Status: Passed}
	if directive := tapDirective.FindStringSubmatchIndex(name); directive != nil {
		name, test.Status = name[:directive[3]], Skipped
	} else if match[1] != "" {
		test.Status = Failed
	}
	name = strings.TrimSpace(tapUnescape.Replace(tapTime.ReplaceAllString(name, "")))
	test.Name = cmp.Or(name, "test "+strconv.Itoa(position))
	diagnostics := p.diagnostics(depth, test.Status == Failed)
	if braced {
		subtests = append(subtests, p.level(depth+4, nil).tests...)
	}
	for i := range subtests {
		subtests[i].Name = test.Name + nesting + subtests[i].Name
		if test.Status == Skipped {
			subtests[i].Status = Skipped
		}
	}
	explained := test.Status != Failed || slices.ContainsFunc(subtests, func(t Test) bool { return t.Status == Failed })
	if explained && (braced && len(subtests) > 0 || tapSuite.MatchString(diagnostics)) {
		return subtests
	}
	if test.Status == Failed {
		test.Output = excerpt(comments + diagnostics)
		test.File, test.Line = locate(tapLocation, diagnostics)
		test.Broken = strings.Contains(diagnostics, "exitCode:") && failedToLoad(test.Name, test.Output)
	}
	return append(subtests, test)
}

// diagnostics takes the YAML block after a test point, or the comments after a failure.
func (p *tapParser) diagnostics(depth int, failed bool) string {
	end, blockIndent := 0, 0
	for ; end < len(p.lines); end++ {
		line, indent := dedent(p.lines[end])
		if end == 0 && line == "---" && indent > depth {
			blockIndent = indent
		}
		if blockIndent > 0 && line == "..." && indent == blockIndent {
			end++
			break
		}
		inBlock := blockIndent > 0 && (line == "" || indent >= blockIndent)
		isComment := blockIndent == 0 && failed && strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "# Subtest")
		if !inBlock && !isComment {
			break
		}
	}
	text := strings.Join(p.lines[:end], "\n")
	p.lines = p.lines[end:]
	return text
}

func dedent(line string) (string, int) {
	text := strings.TrimLeft(line, " ")
	return strings.TrimSpace(text), len(line) - len(text)
}
