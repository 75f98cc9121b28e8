package gate_test

import (
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// afterSources judges a stage that started from one source.
func afterSources(kind string) func(*testing.T, files, options) *eventsv1.Verdict {
	return func(t *testing.T, changes files, given options) *eventsv1.Verdict {
		t.Helper()
		snapshot := newTree(files{"in/a.txt": "Sales rose 12% to $40 million."})
		return judge(t, kind, given, work{snapshot: snapshot, tree: snapshot.with(changes)})
	}
}

func TestCitations(t *testing.T) {
	const (
		cited  = "Sales rose 12%.[^1]\n\n[^1]: a.txt \"Sales rose 12%\"\n"
		untrue = "Sales rose 50%.[^1]\n\n[^1]: a.txt \"Sales rose 50%\"\n"
	)
	all := options{"path": "b.md", "sources": "in"}
	half := options{"path": "b.md", "sources": "in", "min_coverage": 0.5}
	marketing := options{"path": "b.md", "sources": "", "claims": "checkable"}
	try(t, afterSources("citations"), map[string]attempt{
		"traced":                     {files{"b.md": cited}, all, passes},
		"one file as the sources":    {files{"b.md": cited}, options{"path": "b.md", "sources": "in/a.txt"}, passes},
		"an uncited claim":           {files{"b.md": "Costs fell.\n\n" + cited}, all, `b.md:1: "Costs fell." cites no source`},
		"enough coverage":            {files{"b.md": "Costs fell.\n\n" + cited}, half, passes},
		"a false quote is never let": {files{"b.md": untrue}, options{"path": "b.md", "sources": "in", "min_coverage": 0}, "b.md:3: [^1] quotes words that are not in a.txt"},
		"an edited source":           {files{"b.md": untrue, "in/a.txt": "Sales rose 50%."}, all, "not in a.txt"},
		"a source of its own":        {files{"b.md": cited, "mine/a.txt": "Sales rose 12%."}, options{"path": "b.md", "sources": "mine"}, "no sources in mine"},
		"only headings":              {files{"b.md": "# Sales rose 50%\n"}, all, "states nothing"},
		"copy with no claim":         {files{"b.md": "Mornings feel lighter."}, marketing, passes},
		"copy with a figure":         {files{"b.md": "Mornings are 20% lighter."}, marketing, "cites no source"},
		"copy with a false source":   {files{"b.md": cited}, marketing, "no sources were given"},
	})
}

func TestTheQuestionMayBeQuotedButAnswersNothing(t *testing.T) {
	const (
		asked    = "We have 300 staff.[^q]\n\n[^q]: question \"our 300 staff\"\n"
		notes    = "\n[^1]: a.txt \"Sales rose 12%\"\n[^q]: question \"our 300 staff\"\n"
		head     = "| ID | Risk | Likelihood | Impact | Mitigation |\n|-|-|-|-|-|\n"
		scenario = "\n## R1\n\n- staff = 300 [^q]\n- cost = $10 (assumed)\n- loss = staff * cost = $3,000\n"
	)
	given := options{"path": "b.md", "sources": "in", "question": "Should our 300 staff move?"}
	both := files{"b.md": "Sales rose 12%.[^1] We have 300 staff.[^q]\n" + notes}
	try(t, afterSources("citations"), map[string]attempt{
		"beside a source":           {both, given, passes},
		"alone":                     {files{"b.md": asked}, given, "cites nothing but the question"},
		"alone, where half will do": {files{"b.md": "Sales fell. " + asked}, options{"path": "b.md", "sources": "in", "question": given["question"], "min_coverage": 0.5}, "nothing but the question"},
		"only asked":                {both, options{"path": "b.md", "sources": "in", "question": "Is it true that our 300 staff moved?"}, "not in question"},
		"only asked in Japanese":    {both, options{"path": "b.md", "sources": "in", "question": "our 300 staff が移ったかどうか"}, "not in question"},
		"misquoted":                 {both, options{"path": "b.md", "sources": "in", "question": "Should our 30 staff move?"}, "not in question"},
		"not given":                 {both, options{"path": "b.md", "sources": "in"}, "not among the sources"},
	})
	try(t, afterSources("risk_matrix"), map[string]attempt{
		"in a scenario":           {files{"b.md": head + "| R1 | 300 staff leave[^1][^q] | 2 | 2 | Pay |\n" + scenario + notes}, given, passes},
		"as a risk's only source": {files{"b.md": head + "| R1 | 300 staff leave[^q] | 2 | 2 | Pay |\n" + scenario + notes}, given, "R1 has no source"},
	})
}

func TestSourceRatings(t *testing.T) {
	const head = "| Source | Reliability | Why |\n|-|-|-|\n"
	given := options{"path": "r.md", "sources": "in"}
	try(t, afterSources("source_ratings"), map[string]attempt{
		"rated":     {files{"r.md": head + "| in/a.txt | High | Audited. |"}, given, passes},
		"no table":  {files{"r.md": "All are good."}, given, "a row for each of: a.txt"},
		"no rating": {files{"r.md": head + "| a.txt | fine | Audited. |"}, given, `r.md:3: the reliability of a.txt is "fine"`},
		"no reason": {files{"r.md": head + "| a.txt | low | TBD |"}, given, "has no reason"},
		"twice":     {files{"r.md": head + "| a.txt | low | Old. |\n| a.txt | high | New. |"}, given, "rated twice"},
		"hidden":    {files{"r.md": "<!--\n" + head + "| a.txt | low | Old. |\n-->"}, given, "no table"},
	})
}

func TestRiskMatrixOptions(t *testing.T) {
	matrix := files{"r.md": "| ID | Risk | Likelihood | Impact | Mitigation |\n|-|-|-|-|-|\n| R1 | Sales stall[^1] | 2 | 2 | Diversify |\n\n[^1]: a.txt \"Sales rose 12%\"\n"}
	try(t, afterSources("risk_matrix"), map[string]attempt{
		"the table alone":    {matrix, options{"path": "r.md", "sources": "in", "scenarios": false}, passes},
		"with no scenario":   {matrix, options{"path": "r.md", "sources": "in"}, "R1 (likelihood 2, impact 2) has no stress scenario"},
		"too few":            {matrix, options{"path": "r.md", "sources": "in", "scenarios": false, "min_risks": 2}, "fewer than 2"},
		"scenarios are lost": {matrix, options{"path": "s.md", "matrix": "r.md", "sources": "in"}, "s.md does not exist"},
	})
}
