package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

const defaultVoiceScore = 8.5

type voiceGate struct {
	path, guide string
	minScore    float64
}

func newVoice(o *options) Gate {
	o.require("path", "post.md")
	o.require("guide", "brand.yaml")
	return voiceGate{path: o.path("path"), guide: o.path("guide"), minScore: o.number("min_score", defaultVoiceScore, 0, brand.Top)}
}

func (g voiceGate) Criterion() string {
	rules := "the rules in " + g.guide
	if g.guide == builtinGuide {
		rules = "these rules: " + brand.PlainRules
	}
	return fmt.Sprintf("%s scores at least %v of 10 by %s", g.path, g.minScore, rules)
}

func (g voiceGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("brand_voice")
	guide, ok, err := j.guide(ctx, work.Snapshot(), g.guide)
	if !ok {
		return j.verdict(), err
	}
	text, ok, err := j.document(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	if score, unscored := guide.Score(prose.Parse(g.path, text)); unscored != nil {
		j.failAt(g.path, 0, "%s cannot be scored: %v", g.path, unscored)
	} else {
		g.record(j, score)
	}
	return j.verdict(), nil
}

func (g voiceGate) record(j *judgement, score brand.Score) {
	var items structpb.ListValue
	for _, item := range score.Items {
		items.Values = append(items.Values, structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
			"rule": structpb.NewStringValue(item.Rule), "lost": structpb.NewNumberValue(item.Lost), "detail": structpb.NewStringValue(item.Detail),
		}}))
	}
	j.score, j.details["items"], j.details["language"] = &score.Points, structpb.NewListValue(&items), structpb.NewStringValue(string(score.Language))
	if score.Points >= g.minScore {
		return
	}
	costly := slices.DeleteFunc(score.Items, func(item brand.Item) bool { return item.Lost == 0 })
	slices.SortStableFunc(costly, func(a, b brand.Item) int { return cmp.Compare(b.Lost, a.Lost) })
	var losses strings.Builder
	for _, item := range costly {
		fmt.Fprintf(&losses, "; %s costs %v", item.Rule, item.Lost)
	}
	j.failAt(g.path, costly[0].Faults[0].Line, "%s scores %v of 10, below %v%s; mend the lines named", g.path, score.Points, g.minScore, &losses)
	// The rules take turns, so that each is heard of before the findings run out.
	for turn := 0; len(costly) > 0; turn++ {
		for _, item := range costly {
			j.failAt(g.path, item.Faults[turn].Line, "%s", item.Faults[turn].Message)
		}
		costly = slices.DeleteFunc(costly, func(item brand.Item) bool { return len(item.Faults) == turn+1 })
	}
}
