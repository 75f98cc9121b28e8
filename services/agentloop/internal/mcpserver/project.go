package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

type searchArgs struct {
	Query string `json:"query" jsonschema:"the goal, or an error message"`
	Limit uint16 `json:"limit,omitempty" jsonschema:"5 by default, and 20 at most"`
}

type foundCase struct {
	File    string   `json:"file"`
	Type    string   `json:"type"`
	Title   string   `json:"title"`
	Score   float64  `json:"score"`
	Trigger string   `json:"trigger"`
	Do      []string `json:"do"`
	Dont    []string `json:"dont"`
}

type searchResult struct {
	Cases    []foundCase `json:"cases"`
	Warnings []string    `json:"warnings,omitempty"`
}

func (c call) searchTool(ctx context.Context, in searchArgs) (result searchResult, err error) {
	if strings.TrimSpace(in.Query) == "" {
		return result, errors.New("query is empty; give the goal, or an error message")
	}
	response, err := c.Search(ctx, in.Query, int32(min(cmp.Or(in.Limit, 5), 20)))
	if err != nil {
		return result, err
	}
	for _, hit := range response.GetRankings()[0].GetCases() {
		found := foundCase{File: hit.GetFile(), Type: etapas.Word(hit.GetType()), Title: cut(hit.GetTitle(), 300), Score: hit.GetScore()}
		text, err := c.ReadCase(ctx, hit.GetFile())
		if err != nil {
			return result, err
		}
		if parsed, err := casefile.Parse([]byte(text)); err == nil {
			found.Trigger, found.Do, found.Dont = cut(parsed.Trigger, 400), briefly(parsed.Do), briefly(parsed.Dont)
		}
		result.Cases = append(result.Cases, found)
	}
	result.Cases, _ = fit(result.Cases, resultRoom)
	result.Warnings = briefly(response.GetWarnings())
	return result, nil
}

// briefly returns the starts of the first few lines.
func briefly(lines []string) []string {
	short := []string{}
	for _, line := range lines[:min(len(lines), 4)] {
		short = append(short, cut(line, 300))
	}
	return short
}

type caseArgs struct {
	File   string `json:"file" jsonschema:"as search_memory gives it"`
	Offset uint32 `json:"offset,omitempty" jsonschema:"where to go on from, as the last result said"`
}

func (c call) caseTool(ctx context.Context, in caseArgs) (string, error) {
	text, err := c.FindCase(ctx, in.File)
	if err != nil {
		return "", err
	}
	page := &textPage{Offset: int(in.Offset)}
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

func (c call) pipelinesTool(ctx context.Context, _ struct{}) (result pipelinesResult, err error) {
	all := []offeredPipeline{{Name: pipeline.Auto, Description: "A model picks or drafts the stages for the goal."}}
	err = c.Pipelines(ctx, func(name string, spec *eventsv1.Pipeline) {
		offered := offeredPipeline{Name: name, Description: cut(spec.GetDescription(), 500)}
		for _, input := range spec.GetInputs() {
			offered.Inputs = append(offered.Inputs, offeredInput{input.GetName(), cut(input.GetDescription(), 300), input.GetRequired()})
		}
		all = append(all, offered)
	})
	result.Pipelines, result.Left = fit(all, resultRoom)
	return result, err
}

type gateArgs struct {
	Kind    string         `json:"kind" jsonschema:"the gate, such as file or readability"`
	Path    string         `json:"path,omitempty" jsonschema:"the file to judge, in the project"`
	Options map[string]any `json:"options,omitempty" jsonschema:"the gate's other options"`
}

func (c call) gateTool(ctx context.Context, in gateArgs) (result etapas.Verdict, err error) {
	options, err := structpb.NewStruct(in.Options)
	enclosure, projectErr := c.Enclosure()
	if err = cmp.Or(err, projectErr); err != nil {
		return result, err
	}
	verdict, err := c.Judge(ctx, enclosure.Open(), &eventsv1.Gate{Kind: in.Kind, Options: options}, in.Path)
	if err != nil {
		return result, err
	}
	result = etapas.VerdictOf(verdict)
	result.Findings, _ = fit(result.Findings, resultRoom*2/3)
	if _, left := fit([]any{result.Details}, resultRoom/3); left > 0 {
		result.Details = map[string]any{}
	}
	return result, nil
}
