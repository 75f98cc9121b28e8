package gate

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/risk"
)

const (
	riskMatrixKind = "risk_matrix"
	// defaultSerious is a medium likelihood of a high impact.
	defaultSerious = 12
	// The details by which a later citations gate finds the scenarios.
	scenariosIn, riskIDs = "scenarios_in", "ids"
)

type riskMatrixGate struct {
	path, matrix, sources string
	question              string
	scenarios             bool
	serious, minRisks     int
}

func newRiskMatrix(o *options) Gate {
	o.require("path", "risks.md")
	o.require("sources", "sources")
	g := riskMatrixGate{
		path: o.path("path"), matrix: o.path("matrix"), sources: o.sources(), scenarios: o.choice("scenarios", "true", "false") == "true",
		question: o.question(), serious: o.count("serious", defaultSerious), minRisks: o.count("min_risks", 1),
	}
	if o.has("matrix") && !g.scenarios {
		o.refuse("matrix", "leaves nothing to check in `path` when scenarios is false; remove one of the two")
	}
	g.matrix = cmp.Or(g.matrix, g.path)
	return g
}

func (g riskMatrixGate) Criterion() string {
	criterion := fmt.Sprintf("each risk in %s has a likelihood, an impact, a mitigation and a quoted source", g.matrix)
	if g.minRisks > 1 {
		criterion += fmt.Sprintf(", and there are at least %d", g.minRisks)
	}
	if g.scenarios {
		criterion += fmt.Sprintf("; %s has a scenario whose arithmetic is right for each with likelihood × impact of %d or more or an impact of 5, or else for the highest", g.path, g.serious)
	}
	return criterion
}

func (g riskMatrixGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement(riskMatrixKind)
	library, ok, err := j.library(ctx, work, g.sources)
	if !ok {
		return j.verdict(), err
	}
	if g.question != "" {
		library.AddQuestion(g.question)
	}
	file, err := j.traced(ctx, work, g.matrix, library)
	if file == nil {
		return j.verdict(), err
	}
	risks, problems := risk.Matrix(file.text, file.notes)
	j.problems(g.matrix, file.notes.Problems)
	j.problems(g.matrix, problems)
	if len(risks) < g.minRisks && len(problems) == 0 {
		j.failAt(g.matrix, 0, "the matrix has %d risks, fewer than %d; add those that the sources show", len(risks), g.minRisks)
	}
	serious := risk.Serious(risks, g.serious)
	j.count("risks", len(risks))
	j.names("serious", risk.IDs(serious))
	if !g.scenarios || len(risks) == 0 {
		return j.verdict(), nil
	}
	if g.path != g.matrix {
		if file, err = j.traced(ctx, work, g.path, library); file == nil {
			return j.verdict(), err
		}
		j.problems(g.path, file.notes.Problems)
	}
	count, problems := risk.Scenarios(file.text, file.notes, risks, serious)
	j.problems(g.path, problems)
	j.count("scenarios", count)
	j.details[scenariosIn] = structpb.NewStringValue(g.path)
	j.names(riskIDs, risk.IDs(risks))
	return j.verdict(), nil
}
