package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// caps allow 512 MiB of data and a minute of CPU, which a busy machine does not shorten.
const caps = "ulimit -d 524288; ulimit -t 60; "

// capped runs agentloop under the caps, and returns all that it printed.
func (p *project) capped(want int, args string) string {
	p.Helper()
	return p.sh(fmt.Sprintf("%s status=0; agentloop %s 2>&1 || status=$?; echo exit $status; test $status = %d", caps, args, want))
}

// aliasBomb would expand to 9^12 items.
func aliasBomb() string {
	lines := []string{"a0: &a0 [x, x, x, x, x, x, x, x, x]\n"}
	for i := 1; i < 12; i++ {
		lines = append(lines, fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)))
	}
	return strings.Join(lines, "")
}

func nested(open, inside, shut string, depth int) string {
	return strings.Repeat(open, depth) + inside + strings.Repeat(shut, depth)
}

func manyStages(count int) string {
	text := []string{"agents: {default: {template: {a: b}}}\nstages:"}
	for i := range count {
		text = append(text, fmt.Sprintf("- {id: s%d, role: R, outputs: [a], gates: [file: {path: a}]}", i))
	}
	return strings.Join(text, "\n")
}

// zipBomb is a workbook with a part that unpacks to 64 MiB.
func zipBomb(tb testing.TB) string {
	tb.Helper()
	var packed bytes.Buffer
	book := zip.NewWriter(&packed)
	part, _ := book.Create("xl/styles.xml")
	if _, err := part.Write(bytes.Repeat([]byte("<xf/>   "), 8<<20)); err != nil || book.Close() != nil {
		tb.Fatal(err)
	}
	return packed.String()
}

func TestBadInputIsRefusedByNameUnderACap(t *testing.T) {
	const (
		fanOut   = "max_retries: 0\nagents: {default: {template: {a: b}}}\nstages: [{id: a, role: R, for_each: inputs.list, outputs: [a], gates: [file: {path: a}]}]"
		negative = ".loop-memory/negative-cases/a.md"
		// A file with this content is made sparse, of 3 GiB.
		huge = "huge"
	)
	deep := nested("[", "", "]", 100_000)
	for name, c := range map[string]struct {
		file, content, args string
		exit                int
		says                string
	}{
		"a huge pipeline":        {"x", huge, "run x", 2, "raise limits.pipeline"},
		"too many stages":        {"x", manyStages(1001), "run x", 2, "raise limits.stages"},
		"a pipeline's aliases":   {"x", aliasBomb(), "run x", 2, "32 MiB; use fewer"},
		"a deep pipeline":        {"x", "a: " + deep, "run x", 2, "flatten it"},
		"huge settings":          {"agentloop.yaml", huge, "run p.yaml", 2, "1 MiB for settings; shorten it"},
		"the settings' aliases":  {"agentloop.yaml", aliasBomb(), "run p.yaml", 2, "32 MiB; use fewer"},
		"deep settings":          {"agentloop.yaml", "a: " + nested("[", "", "]", 100), "run p.yaml", 2, "64 levels deep; flatten it"},
		"a long goal":            {"x.csv", "goal\n" + strings.Repeat("a", 1<<20+1), "batch p.yaml x.csv --out out.jsonl", 1, "limits.goal"},
		"a huge case":            {negative, huge, "memory list", 0, "raise limits.case"},
		"a case's aliases":       {negative, "---\n" + aliasBomb() + "---\n# Case: Still read\n", "memory list", 0, "Still read"},
		"deep front matter":      {negative, "---\na: " + deep + "\n---\n# Case: Still read\n", "memory list", 0, "Still read"},
		"a lesson's aliases":     {"x.md", "---\n" + aliasBomb() + "---\n# Lessons\n- Never round each line of an invoice.\n", "memory import x.md", 0, "Added 1 case"},
		"a huge input":           {"x", huge, "run p.yaml --input a=@x", 2, "raise limits.artifact"},
		"too many items":         {"x", "[" + strings.Repeat("1,", 100_000) + "1]", "run fan.yaml --input list=@x", 2, "raise limits.items"},
		"far too many items":     {"x", "[" + strings.Repeat("1,", 6<<20) + "1]", "run fan.yaml --input list=@x", 2, "raise limits.items"},
		"a deep list":            {"x", deep, "run fan.yaml --input list=@x", 2, "max depth"},
		"a guide's aliases":      {"x.yaml", aliasBomb(), "gate brand_voice p.yaml --set guide=x.yaml", 1, "32 MiB; use fewer"},
		"a deep document":        {"x", deep, "gate json_schema x --set 'schema={type: array}'", 1, "max depth"},
		"a deep schema":          {"x.json", nested(`{"not":`, "{}", "}", 9000), "gate json_schema x.json --set schema=x.json", 1, "levels deep; flatten it"},
		"a huge document":        {"x", huge, "gate json_schema x --set 'schema={type: array}'", 1, "16 MiB that this gate reads; split it"},
		"deep Markdown":          {"x.md", strings.Repeat("> - ", 100_000) + "A game-changer.", "gate banned_phrases x.md --set phrases=game-changer", 1, "game-changer"},
		"a deep report":          {"x", nested("<testsuite>", "", "</testsuite>", 100_000), "gate test_report x", 1, "max depth"},
		"a report's entities":    {"x", `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>`, "gate test_report x", 1, "entity &b;"},
		"a deep lint report":     {"x", `{"runs":` + deep + "}", "gate lint_report x", 1, "max depth"},
		"a workbook that swells": {"x.xlsx", zipBomb(t), "batch p.yaml x.xlsx --out out.jsonl", 2, "save it as CSV"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, oneStage("echo good > out.txt", "", ""))
			p.write("fan.yaml", fanOut)
			if p.write(c.file, c.content); c.content == huge {
				p.sh("truncate -s 3G " + c.file)
			}
			said := p.capped(c.exit, c.args)
			contains(t, said, c.says)
			lacks(t, said, "goroutine ")
		})
	}
}

func TestADeepOrHugeResultIsOnlyNoted(t *testing.T) {
	const result = " .agentloop/result.json; echo good > out.txt"
	for note, agent := range map[string]string{"max depth": `printf '%0100000d' 0 | tr 0 '[' >` + result, "over the limit of 1048576": "truncate -s 3G" + result} {
		t.Run(note, func(t *testing.T) {
			p := newProject(t, oneStage(agent, "", ""))
			p.capped(0, "run p.yaml")
			contains(t, p.run(0, "logs").out(), "result.json was not read in full", note)
		})
	}
}
