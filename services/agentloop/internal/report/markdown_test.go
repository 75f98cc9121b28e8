package report

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// filled returns a report with count of everything, in which write supplies all that others wrote.
func filled(language string, count int, write func() string) *Report {
	state := &loop.State{
		Status: eventsv1.Status_STATUS_ESCALATED, Escalation: &eventsv1.Escalated{Detail: write()},
		Request: &eventsv1.Submitted{Goal: write(), Pipeline: &eventsv1.Pipeline{Name: write()}},
	}
	r := &Report{id: write(), state: state, words: wordings[language], mask: func(text string) string { return text }}
	for range count {
		refusal := []*eventsv1.Verdict{{Gate: "file", Findings: []*eventsv1.Finding{{Message: write(), Path: write()}}}}
		state.Stages = append(state.Stages, loop.Stage{
			Spec: &eventsv1.Stage{Id: write(), PassCriteria: []string{write()}}, Work: &eventsv1.Work{Summary: write()},
			Verdicts: refusal, Approval: &eventsv1.StageApproved{By: write(), Override: true}, Cases: []*eventsv1.Case{{File: write()}},
		})
		state.Failures = append(state.Failures, loop.Failure{Stage: write(), Item: 1, Verdicts: refusal})
		r.files, r.notes = append(r.files, &eventsv1.FileChange{Path: write()}), append(r.notes, note{write(), write()})
	}
	return r
}

// outsideCode returns the page's text and HTML but for code, as a parser of GitHub's Markdown finds them.
func outsideCode(page string) string {
	var found strings.Builder
	source := []byte(page)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeSpan, *ast.FencedCodeBlock:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			found.Write(node.Value(source))
		case *ast.HTMLBlock:
			found.Write(node.Lines().Value(source))
		case *ast.RawHTML:
			found.Write(node.Segments.Value(source))
		case *ast.AutoLink:
			found.Write(node.URL(source))
		}
		return ast.WalkContinue, nil
	})
	return found.String()
}

func TestOthersTextStaysText(t *testing.T) {
	pieces := []string{
		"`", "``", "```", "\n```\n", "\n~~~\n", "\n", "\r", "\n\n", " ", "    ", "|", `\`, `\|`, "@theirs", "<theirs>", "</details>", "<!-- theirs", "[theirs](theirs)",
		"\n# theirs", "https://theirs.example", "fixes ", "Closes: ", "#1", "theirs/repo#2", "GH-3", "\x00", "\x1b[1m", "\u202e", "\ufffe", "\xff", "]]>", "&#0;", strings.Repeat("x", 97),
	}
	closes := regexp.MustCompile(`(?i)\b(fixes|closes):?\s+(#1|theirs/repo#2|GH-3)`)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded
		r := filled([]string{"en", "ja"}[seed%2], 2, func() string {
			var text strings.Builder
			for range random.IntN(12) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			return text.String()
		})
		page := r.Markdown()
		prose := outsideCode(page)
		if strings.Contains(prose, "theirs") || strings.ContainsAny(prose, "`#\\") || !strings.Contains(prose, "agentloop") || closes.MatchString(page) || strings.ContainsAny(page, "\x00\x1b\u202e") {
			t.Fatalf("seed %d:\n%s", seed, page)
		}
		junit, err := r.JUnit()
		var read junitRoot
		if err != nil || xml.Unmarshal([]byte(junit), &read) != nil || read.Failures != 3 {
			t.Fatalf("seed %d: %v\n%s", seed, err, junit)
		}
	}
}

func TestTheLargestLoopFitsAPullRequest(t *testing.T) {
	for _, size := range []int{10, 250, 990, 2900, 7000} {
		for _, letter := range []string{"a", "`", "語"} {
			n := 0
			page := filled("ja", 12+3000/size, func() string { n++; return fmt.Sprint(n) + strings.Repeat(letter, size) }).Markdown()
			if len(page) > 60_000 || !strings.Contains(outsideCode(page), "agentloop") || !strings.Contains(page, "件を省略") {
				t.Errorf("with %d of %s it has %d bytes:\n%.3000s", size, letter, len(page), page)
			}
		}
	}
}
