package main

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/lessons"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/itemlist"
	"github.com/agentloop-dev/agentloop/services/internal/jsondoc"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/sarif"
	"github.com/agentloop-dev/agentloop/services/internal/source"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// parser drops its errors, since a refusal is measured like any other answer.
type parser struct {
	name   string
	parse  func(text string)
	shapes []shape
}

var parsers = []parser{
	{"case", readCase, slices.Concat(caseShapes, after("# Case: x\n", markdownShapes))},
	{"lessons", readLessons, slices.Concat(lessonShapes, caseShapes, markdownShapes)},
	{"pipeline", readPipeline, pipelineShapes},
	{"tests", func(text string) { _, _ = testreport.Parse(text) }, reportShapes},
	{"sarif", func(text string) { _, _ = sarif.Parse(text) }, sarifShapes},
	{"prose", func(text string) { prose.ParseMarkdown(text).Sentences() }, slices.Concat(markdownShapes, citedShapes)},
	{"brand", func(text string) { _, _ = brand.Parse("guide.md", text) }, after("## Words to avoid\n", markdownShapes)},
	{"citations", checkCitations, slices.Concat(citedShapes, cited(figureShapes), cited(markdownShapes))},
	{"figures", func(text string) { figure.Find(figure.Fold(text)) }, figureShapes},
	{"rows", readRows, rowShapes},
	{"json", readJSON, jsonShapes},
}

func readCase(text string) {
	_, _ = casefile.Parse([]byte(text))
	casefile.Faults([]byte(text), eventsv1.CaseType_CASE_TYPE_NEGATIVE)
}

func readLessons(text string) {
	found, _ := lessons.Read(text)
	for _, lesson := range found {
		lesson.Case("notes.md", "2026-01-01")
	}
}

func readPipeline(text string) {
	const roomy = 1 << 30
	if parsed, err := pipeline.Parse("p.yaml", []byte(text), pipeline.Limits{FileBytes: roomy, Stages: roomy}); err == nil {
		_, _, _ = parsed.Bind(pipeline.Request{Goal: "goal"})
	}
}

type textFile string

func (f textFile) Size() int64 { return int64(len(f)) }

func (f textFile) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(string(f))), nil
}

func checkCitations(text string) {
	library, err := source.Open(context.Background(), "sources", map[string]source.File{"a.txt": textFile(quoted + ".")})
	if err != nil {
		log.Fatal(err)
	}
	document := prose.ParseMarkdown(text)
	if notes, err := citation.Trace(context.Background(), text, document, library); err == nil {
		citation.Check(document, notes, citation.Rules{})
	}
}

func readRows(text string) {
	dir, err := os.MkdirTemp("", "agentloop-growth-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "rows")
	if os.WriteFile(path, []byte(text), 0o600) != nil {
		panic("cannot write " + path)
	}
	if table, err := rows.Open(path, rows.Options{Expected: []string{"a"}}); err == nil {
		defer table.Close()
		for range table.All() { //nolint:revive // reading them is the work
		}
	}
}

func readJSON(text string) {
	_, _ = itemlist.Parse(&eventsv1.Stage{ForEach: &eventsv1.ForEach{MaxItems: 1 << 30}}, "list", []byte(text))
	jsondoc.Objects(text)
	if document, problem := jsondoc.Parse(text); problem == nil {
		_, _ = jsondoc.NewSchema(document)
		rules, _ := jsondoc.Parse(`{"type": ["array", "object", "string"], "items": {"$ref": "#"}, "additionalProperties": {"$ref": "#"}}`)
		schema, _ := jsondoc.NewSchema(rules)
		schema.Check(document)
	}
}
