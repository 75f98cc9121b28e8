package gate

import (
	"context"
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/readability"
)

const (
	// defaultMaxGrade applies when neither bound is given.
	defaultMaxGrade = 12
	widestGrade     = 1000
	shownSentences  = 5
)

type readabilityGate struct {
	path               string
	minGrade, maxGrade float64
}

func newReadability(o *options) Gate {
	o.require("path", "post.md")
	g := readabilityGate{
		path:     o.path("path"),
		minGrade: o.number("min_grade", math.Inf(-1), -widestGrade, widestGrade),
		maxGrade: o.number("max_grade", math.Inf(1), -widestGrade, widestGrade),
	}
	if !o.has("min_grade") && !o.has("max_grade") {
		g.maxGrade = defaultMaxGrade
	}
	if g.minGrade > g.maxGrade {
		o.refuse("min_grade", "is %v, above max_grade (%v), so no text could pass; lower it", g.minGrade, g.maxGrade)
	}
	return g
}

func (g readabilityGate) Criterion() string {
	switch {
	case math.IsInf(g.minGrade, 0):
		return fmt.Sprintf("%s reads at school grade %v or below, which takes short sentences and short words", g.path, g.maxGrade)
	case math.IsInf(g.maxGrade, 0):
		return fmt.Sprintf("%s reads at school grade %v or above", g.path, g.minGrade)
	}
	return fmt.Sprintf("%s reads at a school grade from %v to %v", g.path, g.minGrade, g.maxGrade)
}

func (g readabilityGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("readability")
	text, ok, err := j.document(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	if report, ungraded := readability.Measure(prose.Parse(g.path, text)); ungraded != nil {
		j.failAt(g.path, 0, "%s cannot be graded: %v; write sentences in English or Japanese", g.path, ungraded)
	} else {
		g.record(j, report)
	}
	return j.verdict(), nil
}

func (g readabilityGate) record(j *judgement, report readability.Report) {
	j.score = &report.Grade
	j.details["language"], j.details["formula"] = structpb.NewStringValue(string(report.Language)), structpb.NewStringValue(report.Formula)
	for name, figure := range report.Figures {
		j.details[name] = structpb.NewNumberValue(figure)
	}
	unit, simplify := "words", "use shorter words than"
	if report.Language == prose.Japanese {
		unit, simplify = "characters", "use everyday words and hiragana in place of"
	}
	switch {
	case report.Grade > g.maxGrade:
		hardest := report.Above(g.maxGrade)
		j.failAt(g.path, lineOfFirst(hardest), "%s reads at grade %v, above %v; shorten its sentences and words, starting with the hardest", g.path, report.Grade, g.maxGrade)
		for _, s := range hardest[:min(len(hardest), shownSentences)] {
			remedy := "shorten or split it"
			if len(s.HardWords) > 0 {
				remedy += ", and " + simplify + " " + strings.Join(s.HardWords, ", ")
			}
			j.failAt(g.path, s.Line, "%q reads at grade %.1f, with %d %s; %s", s.Excerpt(), s.Grade, s.Length, unit, remedy)
		}
	case report.Grade < g.minGrade:
		easiest := report.Below(g.minGrade)
		j.failAt(g.path, lineOfFirst(easiest), "%s reads at grade %v, below %v; join short sentences, and use the precise terms", g.path, report.Grade, g.minGrade)
		for _, s := range easiest[:min(len(easiest), shownSentences)] {
			j.failAt(g.path, s.Line, "%q reads at grade %.1f, with %d %s; join it to its neighbour, or say more in it", s.Excerpt(), s.Grade, s.Length, unit)
		}
	}
}

func lineOfFirst(sentences []readability.Sentence) int {
	if len(sentences) == 0 {
		return 0
	}
	return sentences[0].Line
}
