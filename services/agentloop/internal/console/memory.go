package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

const (
	casesPerPage = 30
	casesPlotted = 200
)

type caseJSON struct {
	File  string `json:"file"`
	Type  string `json:"type"`
	Title string `json:"title"`
}

func caseOf(c interface {
	GetFile() string
	GetType() eventsv1.CaseType
	GetTitle() string
},
) caseJSON {
	return caseJSON{c.GetFile(), etapas.Word(c.GetType()), clip(c.GetTitle(), lineLength)}
}

// worthJSON is a case with its line of `memory stats`.
type worthJSON struct {
	caseJSON
	Given    int64  `json:"given"`
	Passed   int64  `json:"passed"`
	Recurred int64  `json:"recurred"`
	Standing string `json:"standing"`
	Pinned   bool   `json:"pinned"`
	Retired  bool   `json:"retired"`
	// With and Without are the loops of its trial: those that passed first time, and all.
	With    [2]int64 `json:"with"`
	Without [2]int64 `json:"without"`
}

// worths returns one file's worth, or every case's with the most given first.
func (c *console) worths(ctx context.Context, r request, file string) ([]worthJSON, error) {
	response, err := c.cases.GetCaseStats(ctx, &servicev1.GetCaseStatsRequest{Namespace: r.namespace, File: file})
	all := []worthJSON{}
	for _, stats := range response.GetCases() {
		use := stats.GetUse()
		all = append(all, worthJSON{
			caseOf(stats.GetCase()), use.GetStages(), use.GetPassed(), use.GetRecurred(), etapas.Word(stats.GetStanding()), stats.GetPinned(), stats.GetRetired(),
			[2]int64{use.GetGiven().GetClean(), use.GetGiven().GetTotal()},
			[2]int64{use.GetWithheld().GetClean(), use.GetWithheld().GetTotal()},
		})
	}
	slices.SortStableFunc(all, func(a, b worthJSON) int { return cmp.Compare(b.Given, a.Given) })
	return all, err
}

func (c *console) worth(ctx context.Context, r request) (any, error) {
	all, err := c.worths(ctx, r, "")
	all = slices.DeleteFunc(all, func(c worthJSON) bool { return c.Given == 0 || c.Retired })
	return map[string]any{"cases": all[:min(len(all), casesPlotted)], "total": len(all)}, err
}

func (c *console) findCases(ctx context.Context, r request) (any, error) {
	all, err := c.worths(ctx, r, "")
	if text := strings.TrimSpace(r.Get("q")); err == nil && text != "" {
		all, err = c.ranked(ctx, r, text, all)
	}
	if kind := r.Get("type"); kind != "" {
		all = slices.DeleteFunc(all, func(c worthJSON) bool { return c.Type != kind })
	}
	rest := all[min(r.number("from"), len(all)):]
	return map[string]any{"cases": rest[:min(len(rest), casesPerPage)], "total": len(all), "per_page": casesPerPage}, err
}

// ranked returns the cases that Learn would find for a text, and then those whose title or file holds it.
func (c *console) ranked(ctx context.Context, r request, text string, all []worthJSON) ([]worthJSON, error) {
	response, err := c.gateway.SearchCases(ctx, &servicev1.SearchCasesRequest{Namespace: r.namespace, Queries: []string{text}, Limit: 2 * casesPerPage})
	if err != nil {
		return nil, err
	}
	ranks := map[string]int{}
	for _, ranking := range response.GetRankings() {
		for i, found := range ranking.GetCases() {
			ranks[found.GetFile()] = len(ranking.GetCases()) - i
		}
	}
	text = strings.ToLower(text)
	all = slices.DeleteFunc(all, func(c worthJSON) bool {
		return ranks[c.File] == 0 && !strings.Contains(strings.ToLower(c.File+"\n"+c.Title), text)
	})
	slices.SortStableFunc(all, func(a, b worthJSON) int { return cmp.Compare(ranks[b.File], ranks[a.File]) })
	return all, nil
}

func (c *console) showCase(ctx context.Context, r request) (any, error) {
	read, err := c.cases.ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{Namespace: r.namespace, File: r.Get("file")})
	if err != nil {
		return nil, err
	}
	parsed, err := casefile.Parse([]byte(read.GetText()))
	if err != nil {
		return nil, invalid("%s is no case: %v", r.Get("file"), err)
	}
	worths, err := c.worths(ctx, r, read.GetFile().GetFile())
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"worth": append(worths, worthJSON{caseJSON: caseJSON{File: r.Get("file"), Title: parsed.Title}})[0], "text": read.GetText(),
		"date": parsed.Date, "domain": parsed.Domain, "trigger": parsed.Trigger, "source": parsed.Source, "pattern": parsed.Pattern,
		"artifact": parsed.Artifact, "is_diff": parsed.ArtifactLanguage == "diff",
		"do": etapas.List(parsed.Do), "dont": etapas.List(parsed.Dont), "guards": etapas.List(parsed.Guards),
	}, nil
}
