package gate

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/jsondoc"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

type schemaGate struct {
	path string
	// The schema is either written in the gate, or lies in a file.
	inline     *jsondoc.Schema
	schemaPath string
}

func newJSONSchema(o *options) Gate {
	o.require("path", "result.json")
	o.require("schema", "result.schema.json")
	g := schemaGate{path: o.path("path")}
	if given := o.given["schema"]; given.GetStructValue() == nil {
		g.schemaPath = o.path("schema")
	} else {
		var err error
		o.known = append(o.known, "schema")
		if g.inline, err = schemaOf(given); err != nil {
			o.refuse("schema", "is no valid JSON Schema: %v; correct it", err)
		}
	}
	return g
}

func schemaOf(value *structpb.Value) (*jsondoc.Schema, error) {
	text, err := json.Marshal(value.AsInterface())
	if err != nil {
		return nil, err
	}
	return schemaIn("", string(text))
}

func schemaIn(path, text string) (*jsondoc.Schema, error) {
	document, invalid := jsondoc.Parse(text)
	if invalid == nil {
		return jsondoc.NewSchema(document)
	}
	if !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, ".yml") {
		return nil, errors.New(invalid.Message)
	}
	root, err := yamlfile.Parse(path, []byte(text), &yamlfile.Problems{})
	if err != nil {
		return nil, err
	}
	return schemaOf(root.Data())
}

func (g schemaGate) Criterion() string {
	if g.schemaPath != "" {
		return g.path + " is JSON that conforms to the schema in " + g.schemaPath
	}
	return g.path + " is JSON that conforms to this schema: " + shorten(g.inline.String(), maxOutput)
}

func (g schemaGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("json_schema")
	schema, err := g.schema(ctx, j, work)
	if err != nil || j.failed() {
		return j.verdict(), err
	}
	document, ok, err := j.jsonDocument(ctx, work.Tree(), g.path)
	if ok {
		for _, problem := range schema.Check(document) {
			j.failAt(g.path, problem.Line, "%s does not fit its schema %s; change it to fit", g.path, problem.Message)
		}
	}
	return j.verdict(), err
}

// schema prefers the file as it was submitted, so that no agent can loosen it.
func (g schemaGate) schema(ctx context.Context, j *judgement, work Work) (*jsondoc.Schema, error) {
	if g.schemaPath == "" {
		return g.inline, nil
	}
	tree := work.Snapshot()
	if _, err := tree.File(ctx, g.schemaPath); errors.Is(err, fs.ErrNotExist) {
		tree = work.Tree()
	}
	text, ok, err := j.document(ctx, tree, g.schemaPath)
	if !ok {
		return nil, err
	}
	schema, invalid := schemaIn(g.schemaPath, text)
	if invalid != nil {
		j.failAt(g.schemaPath, 0, "%s is no valid JSON Schema: %v; correct it", g.schemaPath, invalid)
	}
	return schema, nil
}

// jsonDocument is document, for a file that must be JSON.
func (j *judgement) jsonDocument(ctx context.Context, tree Tree, path string) (jsondoc.Document, bool, error) {
	text, ok, err := j.document(ctx, tree, path)
	if !ok {
		return jsondoc.Document{}, false, err
	}
	document, invalid := jsondoc.Parse(text)
	if invalid != nil {
		j.failAt(path, invalid.Line, "%s is not JSON: %s; write one JSON value and nothing else", path, invalid.Message)
	}
	return document, invalid == nil, nil
}
