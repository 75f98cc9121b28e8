package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/inplace"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/toolresult"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

type searchArgs struct {
	Query string `json:"query" jsonschema:"the goal, or an error message"`
	Limit uint16 `json:"limit,omitempty" jsonschema:"5 by default, and 20 at most"`
}

type foundCase struct {
	hitJSON
	Trigger string   `json:"trigger"`
	Do      []string `json:"do"`
	Dont    []string `json:"dont"`
}

type searchResult struct {
	Cases    []foundCase `json:"cases"`
	Warnings []string    `json:"warnings,omitempty"`
}

func (a *app) searchTool(ctx context.Context, in searchArgs) (result searchResult, err error) {
	if strings.TrimSpace(in.Query) == "" {
		return result, errors.New("query is empty; give the goal, or an error message")
	}
	if err := a.connectToSearch(ctx); err != nil {
		return result, err
	}
	response, err := a.engine.Gateway.SearchCases(ctx, &servicev1.SearchCasesRequest{Queries: []string{in.Query}, Limit: int32(min(cmp.Or(in.Limit, 5), 20))})
	if err != nil {
		return result, err
	}
	for _, hit := range response.GetRankings()[0].GetCases() {
		found := foundCase{hitJSON: hitJSON{hit.GetFile(), etapas.Word(hit.GetType()), toolresult.Cut(hit.GetTitle(), 300), hit.GetScore()}}
		read, err := a.cases().ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{File: hit.GetFile()})
		if err != nil {
			return result, err
		}
		if c, err := casefile.Parse([]byte(read.GetText())); err == nil {
			found.Trigger, found.Do, found.Dont = toolresult.Cut(c.Trigger, 400), briefly(c.Do), briefly(c.Dont)
		}
		result.Cases = append(result.Cases, found)
	}
	result.Cases, _ = toolresult.Fit(result.Cases, toolresult.Room)
	result.Warnings = briefly(response.GetWarnings())
	return result, nil
}

// briefly returns the starts of the first few lines.
func briefly(lines []string) []string {
	short := []string{}
	for _, line := range lines[:min(len(lines), 4)] {
		short = append(short, toolresult.Cut(line, 300))
	}
	return short
}

type caseArgs struct {
	File   string `json:"file" jsonschema:"as search_memory gives it"`
	Offset uint32 `json:"offset,omitempty" jsonschema:"where to go on from, as the last result said"`
}

func (a *app) caseTool(ctx context.Context, in caseArgs) (string, error) {
	_, text, err := a.readCase(ctx, in.File)
	if err != nil {
		return "", err
	}
	page := &toolresult.Page{Offset: int(in.Offset)}
	_, _ = io.WriteString(page, text) // a page never fails
	return page.Text()
}

type offeredInput struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Required    bool   `json:"required,omitempty"`
}

type offeredPipeline struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Inputs      []offeredInput `json:"inputs,omitempty"`
}

type pipelinesResult struct {
	Pipelines []offeredPipeline `json:"pipelines"`
	Left      int               `json:"left_out,omitempty"`
}

func (a *app) pipelinesTool(ctx context.Context, _ struct{}) (result pipelinesResult, err error) {
	all, names := []offeredPipeline{{Name: pipeline.Auto, Description: "A model picks or drafts the stages for the goal."}}, builtin.Names()
	if a.onServer() {
		shared, err := a.sharedPipelines(ctx, "")
		if err != nil {
			return result, err
		}
		for _, each := range shared {
			names = append(names, each.GetName())
		}
	}
	for _, name := range names {
		file, err := a.loadPipeline(ctx, name)
		if err != nil {
			return result, err
		}
		offered := offeredPipeline{Name: name, Description: toolresult.Cut(file.Spec().GetDescription(), 500)}
		for _, input := range file.Spec().GetInputs() {
			offered.Inputs = append(offered.Inputs, offeredInput{input.GetName(), toolresult.Cut(input.GetDescription(), 300), input.GetRequired()})
		}
		all = append(all, offered)
	}
	result.Pipelines, result.Left = toolresult.Fit(all, toolresult.Room)
	return result, nil
}

func (a *app) enclosure() *inplace.Enclosure {
	return inplace.Enclose(a.dir, string(a.store), a.settings.Sandbox)
}

type gateArgs struct {
	Kind    string         `json:"kind" jsonschema:"the gate, such as file or readability"`
	Path    string         `json:"path,omitempty" jsonschema:"the file to judge, in the project"`
	Options map[string]any `json:"options,omitempty" jsonschema:"the gate's other options"`
}

func (a *app) gateTool(ctx context.Context, in gateArgs) (result etapas.Verdict, err error) {
	options, err := structpb.NewStruct(in.Options)
	if err = cmp.Or(err, a.project()); err != nil {
		return result, err
	}
	verdict, err := a.judge(ctx, a.enclosure().Open(), &eventsv1.Gate{Kind: in.Kind, Options: options}, in.Path)
	if err != nil {
		return result, err
	}
	result = etapas.VerdictOf(verdict)
	result.Findings, _ = toolresult.Fit(result.Findings, toolresult.Room*2/3)
	if _, left := toolresult.Fit([]any{result.Details}, toolresult.Room/3); left > 0 {
		result.Details = map[string]any{}
	}
	return result, nil
}
