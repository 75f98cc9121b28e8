package risk

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/mdtable"
)

// section is the lines under a heading that names risks.
type section struct {
	ids   []string
	line  int
	lines []line
}

type line struct {
	number int
	// text is folded, and has no markup.
	text   string
	labels []string
}

func (l line) isStatement() bool { return strings.Contains(l.text, "=") }

var (
	heading    = lazy.Regexp(`^ {0,3}(#{1,6})[ \x{3000}]+(.*)`)
	idWord     = lazy.Regexp(`\b[A-Za-z]+-?\d+\b`)
	definition = lazy.Regexp(`^ {0,3}\[\^[^\]]+\]:`)
	bullet     = lazy.Regexp(`^\s*(?:[-*+] |\d+[.)] |・)`)
	strong     = lazy.Regexp(`\*\*([^*]+)\*\*`)
	markup     = strings.NewReplacer("`", "", `\`, "", "≈", "=", "≒", "=")
)

// sections returns those whose heading has one of the known IDs, or one like R1.
func sections(text string, known []string) (all []section) {
	isID := func(id string) bool { return slices.Contains(known, id) || ownID().MatchString(id) }
	level, inFootnote := 0, false
	for i, written := range mdtable.Lines(text) {
		if found := heading().FindStringSubmatch(written); found != nil {
			inFootnote = false
			ids := slices.DeleteFunc(idWord().FindAllString(strings.ToUpper(figure.Fold(found[2])), -1), func(id string) bool { return !isID(id) })
			if len(ids) > 0 {
				all, level = append(all, section{ids: ids, line: i + 1}), len(found[1])
			} else if len(found[1]) <= level {
				level = 0
			}
			continue
		}
		inFootnote = definition().MatchString(written) || inFootnote && strings.TrimSpace(written) != ""
		if level > 0 && !inFootnote {
			plain, labels := unmark(strong().ReplaceAllString(bullet().ReplaceAllString(written, ""), "$1"))
			all[len(all)-1].lines = append(all[len(all)-1].lines, line{i + 1, markup.Replace(plain), labels})
		}
	}
	return all
}

// Scenarios recomputes a text's scenarios, and wants one for each serious risk.
// It returns how many there are.
func Scenarios(text string, notes *citation.Notes, risks, serious []Risk) (int, []citation.Problem) {
	var found problems
	ids := IDs(risks)
	all := sections(text, ids)
	var tested []string
	for _, scenario := range all {
		if !slices.ContainsFunc(scenario.ids, func(id string) bool { return slices.Contains(ids, id) }) {
			found.add(scenario.line, "the matrix has no risk %s; head the scenario with the ID of one that it has", scenario.ids[0])
		}
		tested = append(tested, scenario.ids...)
		found.checkScenario(scenario, notes)
	}
	for _, risk := range serious {
		if !slices.Contains(tested, risk.ID) {
			found.add(0, `%s (likelihood %d, impact %d) has no stress scenario; add a section "## %[1]s: what happens", with lines like %[4]s`,
				risk.ID, risk.Likelihood, risk.Impact, example)
		}
	}
	return len(all), found
}

const example = `"- sales = $80 million [^1]", "- drop = 25% (assumed)", "- loss = sales * drop = $20 million"`

var ownID = lazy.Regexp(`^R-?\d+$`)

func (p *problems) checkScenario(scenario section, notes *citation.Notes) {
	before := len(*p)
	sheet := sheet{}
	var labels []string
	for _, l := range scenario.lines {
		labels = append(labels, l.labels...)
		if support := notes.Support(l.labels); len(support.Undefined) > 0 {
			p.add(l.number, "%s", citation.Undefined(support.Undefined[0]))
		}
		if !l.isStatement() {
			continue
		}
		if problem := sheet.enter(l.text, notes.Support(l.labels)); problem != "" {
			p.add(l.number, "%s", problem)
		}
	}
	if len(*p) > before {
		return
	}
	if !slices.ContainsFunc(sheet.entries, func(e entry) bool { return e.computed && e.sourced }) {
		p.add(scenario.line, "the scenario for %s computes nothing from a sourced figure; give it lines like %s; at least one input must quote a figure, such as a size or a rate", scenario.ids[0], example)
		return
	}
	known := notes.Support(labels)
	for _, e := range sheet.entries {
		known.Add("", []figure.Figure{e.stated})
	}
	for _, l := range scenario.lines {
		for _, f := range citation.Figures(l.text) {
			if !l.isStatement() && !known.Broken && !known.Holds(f, figure.Falls(l.text)) {
				p.add(l.number, "the figure %s is neither an input nor a result of this scenario; correct it, or give it a line of its own with its source or formula", f.Text)
			}
		}
	}
}

// Statements returns the inputs and formulas of a text's scenarios, without the prose around them.
func Statements(text string, ids []string) string {
	var out strings.Builder
	for _, scenario := range sections(text, ids) {
		for _, l := range scenario.lines {
			if l.isStatement() {
				out.WriteString(l.text + "\n")
			}
		}
	}
	return out.String()
}
