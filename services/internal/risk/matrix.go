// Package risk checks a risk matrix, and recomputes the stress scenarios of its risks.
package risk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/mdtable"
)

// Risk is a row of the matrix. Its ratings go from 1 to 5.
type Risk struct {
	ID                 string
	Likelihood, Impact int
}

func (r Risk) score() int { return r.Likelihood * r.Impact }

// The columns, in the order that tells "Risk ID" and "Risk score" from "Risk".
const (
	score = iota
	id
	likelihood
	impact
	mitigation
	cited
	description
)

var (
	columns = []mdtable.Column{
		score: {"score", "×", "スコア"}, id: {" id ", " # ", " no ", " no. ", "番号", "リスクid"},
		likelihood: {"likelihood", "probability", "可能性", "確率", "頻度"}, impact: {"impact", "severity", "影響"},
		mitigation: {"mitigation", "response", "対策", "軽減", "緩和", "対応"}, cited: {"source", "evidence", "出典", "根拠", "情報源"},
		description: {"risk", "description", "リスク", "内容"},
	}
	marker = lazy.Regexp(`\[\^([^\s\[\]]+)\]`)
	idForm = lazy.Regexp(`^[A-Za-z]+-?\d+$`)
)

// Format shows the matrix to whoever must write one.
const Format = "| ID | Risk | Likelihood | Impact | Mitigation | Source |"

type problems []citation.Problem

func (p *problems) add(line int, format string, args ...any) {
	*p = append(*p, citation.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

// unmark parts a text from the labels of its footnotes.
func unmark(text string) (plain string, labels []string) {
	for _, found := range marker().FindAllStringSubmatch(text, -1) {
		labels = append(labels, found[1])
	}
	return figure.Fold(marker().ReplaceAllString(text, " ")), labels
}

// Matrix returns the risks in a text's table, and what is wrong with them.
func Matrix(text string, notes *citation.Notes) ([]Risk, []citation.Problem) {
	var risks []Risk
	var found problems
	for _, row := range mdtable.Read(text, columns, likelihood, impact) {
		for i, cell := range row.Cells {
			row.Cells[i], _ = unmark(cell)
		}
		risk := Risk{ID: strings.ToUpper(row.Cells[id]), Likelihood: mdtable.Level(row.Cells[likelihood]), Impact: mdtable.Level(row.Cells[impact])}
		if !idForm().MatchString(risk.ID) || slices.ContainsFunc(risks, func(r Risk) bool { return r.ID == risk.ID }) {
			found.add(row.Line, "this risk needs an ID of its own, like R%d, in the column ID", len(risks)+1)
			continue
		}
		risks = append(risks, risk)
		found.checkCells(risk, row)
		found.checkSource(risk, row, notes)
	}
	if len(risks)+len(found) == 0 {
		found.add(0, "there is no risk matrix; write a table with the columns %s (ID, リスク, 発生可能性, 影響度, 対策, 出典)", Format)
	}
	return risks, found
}

func (p *problems) checkCells(risk Risk, row mdtable.Row) {
	const scale = "write one number from 1 to 5, or low, medium or high (低, 中, 高)"
	if mdtable.Blank(row.Cells[description]) {
		p.add(row.Line, "%s does not say what the risk is; describe it in the column Risk", risk.ID)
	}
	if risk.Likelihood == 0 {
		p.add(row.Line, "the likelihood of %s is %q; %s", risk.ID, row.Cells[likelihood], scale)
	}
	if risk.Impact == 0 {
		p.add(row.Line, "the impact of %s is %q; %s", risk.ID, row.Cells[impact], scale)
	}
	if mdtable.Blank(row.Cells[mitigation]) {
		p.add(row.Line, "%s has no mitigation; say in the column Mitigation what would make it less likely or less harmful", risk.ID)
	}
	if stated, err := strconv.Atoi(row.Cells[score]); err == nil && risk.score() > 0 && stated != risk.score() {
		p.add(row.Line, "the score of %s is %d × %d = %d, not %d; correct it", risk.ID, risk.Likelihood, risk.Impact, risk.score(), stated)
	}
}

func (p *problems) checkSource(risk Risk, row mdtable.Row, notes *citation.Notes) {
	_, labels := unmark(row.Text)
	switch support := notes.Support(labels); {
	case len(support.Undefined) > 0:
		p.add(row.Line, "%s", citation.Undefined(support.Undefined[0]))
	case support.Broken:
	case !support.Documented:
		p.add(row.Line, `%s has no source; put a footnote like [^1] in its row, defined as [^1]: FILE "the words that show the risk"`, risk.ID)
	default:
		for _, fault := range support.Untraced(row.Cells[description]) {
			p.add(row.Line, "%s", fault)
		}
	}
}

// Serious returns the risks that need a scenario: those that score at least
// threshold or have the top impact, and so that rating all low spares none, the highest.
func Serious(risks []Risk, threshold int) []Risk {
	serious := slices.DeleteFunc(slices.Clone(risks), func(r Risk) bool { return r.score() < threshold && r.Impact < 5 })
	if len(serious) == 0 && len(risks) > 0 {
		return []Risk{slices.MaxFunc(risks, func(a, b Risk) int { return a.score() - b.score() })}
	}
	return serious
}

// IDs returns those of some risks.
func IDs(risks []Risk) []string {
	ids := make([]string, len(risks))
	for i, risk := range risks {
		ids[i] = risk.ID
	}
	return ids
}
