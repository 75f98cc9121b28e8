// Package pipeline reads a pipeline file, checks it, and binds it to one
// loop's goal, inputs and project.
//
// Errors list several mistakes, each as "file:line:col: cause; remedy".
package pipeline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// The bounds that apply where Limits has zero.
const (
	DefaultFileBytes = 1 << 20
	DefaultStages    = 1000
)

const (
	defaultRetries = 3
	mostRetries    = 1_000_000
)

// Limits bounds a pipeline file. Zero means the default.
type Limits struct {
	FileBytes int64
	Stages    int
	// Items bounds each fan-out.
	Items int
}

// Pipeline is a valid pipeline, with the places where its parts are written.
// It never changes, so it is safe for concurrent use.
type Pipeline struct {
	spec     *eventsv1.Pipeline
	stages   []*stage
	start    yamlfile.Position
	warnings []string
	// inputAt is by input name, and templateAt by agent name and then path.
	inputAt    map[string]yamlfile.Position
	templateAt map[string]map[string]yamlfile.Position
}

var pipelineKeys = []string{
	"name", "description", "domain", "workspace", "inputs", "max_retries", "on_exhausted", "budget", "environment", "agents", "stages",
}

// Parse reads and checks a pipeline. file names it in errors, and gives it its
// name if it has none.
func Parse(file string, source []byte, limits Limits) (*Pipeline, error) {
	if most := cmp.Or(limits.FileBytes, DefaultFileBytes); int64(len(source)) > most {
		return nil, fmt.Errorf("%s: the pipeline file is over the limit of %s; shorten it, or raise limits.pipeline in agentloop.yaml",
			file, humanize.IBytes(uint64(most)))
	}
	root, err := yamlfile.Parse(file, source, &yamlfile.Problems{})
	if err != nil {
		return nil, err
	}
	return Read(root, limits)
}

// Read is Parse for a file that is parsed as YAML already.
func Read(root yamlfile.Value, limits Limits) (*Pipeline, error) {
	file, problems := root.At().File, root.Problems()
	if !root.IsMapping() {
		root.Problem(`this is no pipeline; it needs "stages:" and under that a list of stages, each with an id, a role and gates`)
		return nil, problems.Err()
	}
	fields := root.Fields(pipelineKeys)
	p := &Pipeline{start: root.At(), spec: readHeader(file, fields)}
	p.spec.Inputs, p.inputAt = readInputs(fields.Get("inputs"))
	p.spec.Agents, p.templateAt = readAgents(fields.Get("agents"))
	p.stages = readStages(fields.Get("stages"), p.spec.GetWorkspace(), limits)
	for _, stage := range p.stages {
		p.spec.Stages = append(p.spec.Stages, stage.spec)
	}
	p.warnings = checkGraph(p.stages, p.spec.GetWorkspace(), problems)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func readHeader(file string, fields yamlfile.Fields) *eventsv1.Pipeline {
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	workspace := eventsv1.Workspace_WORKSPACE_NONE
	if fields.Get("workspace").Choice("none", "project") == "project" {
		workspace = eventsv1.Workspace_WORKSPACE_PROJECT
	}
	return &eventsv1.Pipeline{
		Name:              fields.Get("name").Word(cmp.Or(strings.ToValidUTF8(stem, "_"), "pipeline")),
		Description:       fields.Get("description").Word(""),
		Domain:            casefile.Domain(fields.Get("domain").Word("general")),
		Workspace:         workspace,
		MaxRetries:        int32(fields.Get("max_retries").Int(defaultRetries, 0, mostRetries)),
		FailWhenExhausted: fields.Get("on_exhausted").Choice("escalate", "fail") == "fail",
		Budget:            ReadBudget(fields.Get("budget")),
		Environment:       ReadEnvironment(fields.Get("environment")),
	}
}

// Spec returns a copy of the pipeline with its defaults filled in.
func (p *Pipeline) Spec() *eventsv1.Pipeline {
	return proto.CloneOf(p.spec)
}

// Warnings returns what is allowed, but unlikely to be meant.
func (p *Pipeline) Warnings() []string {
	return slices.Clone(p.warnings)
}

// NeedsTestCommand reports whether a gate runs the input gate.TestCommandInput,
// for which the pipeline has no default.
func (p *Pipeline) NeedsTestCommand() bool {
	for _, input := range p.spec.GetInputs() {
		if input.GetName() == gate.TestCommandInput && input.GetDefault() != "" {
			return false
		}
	}
	return slices.ContainsFunc(p.spec.GetStages(), func(stage *eventsv1.Stage) bool {
		return slices.ContainsFunc(stage.GetGates(), gate.NeedsTestCommand)
	})
}
