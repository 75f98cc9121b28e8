package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/inplace"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

func (a *app) gateCommand() *cobra.Command {
	var settings []string
	command := &cobra.Command{
		Use:   "gate KIND [FILE]",
		Short: "Run one gate by itself in this folder, with FILE as its path",
		Example: `  agentloop gate file NOTES.md --set min_words=50 --set 'not_contains=[TODO, TBD]'
  agentloop gate test_report 'reports/*.xml'
  agentloop gate test_report --set 'run=go test -json ./...'`,
		Args:      arguments(1, 2),
		ValidArgs: gate.Kinds(),
		RunE: func(command *cobra.Command, args []string) error {
			return a.gate(command.Context(), args[0], strings.Join(args[1:], ""), settings)
		},
	}
	command.Flags().StringArrayVar(&settings, "set", nil, "an option, as `key=value`; the value is YAML")
	return command
}

func (a *app) gate(ctx context.Context, kind, file string, settings []string) error {
	spec, err := gateSpec(kind, settings)
	if err = cmp.Or(err, checkText("FILE", file), a.project()); err != nil {
		return err
	}
	verdict, err := a.judge(ctx, inplace.Open(a.dir, a.settings.Limits.Output), spec, file)
	if err != nil {
		return err
	}
	if a.json {
		err = a.printJSON(etapas.VerdictOf(verdict))
	} else {
		a.out.Verdicts("", verdict)
		if output := verdict.GetDetails().GetFields()["output"].GetStringValue(); output != "" && !verdict.GetPassed() {
			a.display.Say(output)
		}
	}
	if err == nil && !verdict.GetPassed() {
		return &exitError{code: exitFailed}
	}
	return err
}

// judge runs one gate on folder, and closes that.
func (a *app) judge(ctx context.Context, folder *inplace.Folder, spec *eventsv1.Gate, file string) (*eventsv1.Verdict, error) {
	defer folder.Close()
	kind, path := spec.GetKind(), file
	if gate.NeedsProject(spec) {
		return nil, fmt.Errorf("%s compares a stage's work with a snapshot, so it runs only in a pipeline; to judge one run of a suite, use test_report", kind)
	}
	if kind == loop.ApprovalGate {
		return nil, errors.New("approval holds a loop's work for a person, so it runs only in a pipeline; answer it with `agentloop approve` or `agentloop reject`")
	}
	values := render.Values{Inputs: map[string]string{"file": path}}
	if file != "" {
		// A file's name is text, even where it looks like a glob or a template.
		if folder.Has(path) {
			path = "{{.inputs.file}}"
		}
		spec.Options.Fields["path"] = structpb.NewStringValue(path)
	}
	if sources := spec.GetOptions().GetFields()[gate.SourcesOption].GetStringValue(); sources != "" {
		if err := folder.Confine(sources); err != nil {
			return nil, fmt.Errorf("--set %s: %w", gate.SourcesOption, err)
		}
	}
	if kind == "command" {
		delete(spec.GetOptions().GetFields(), "path")
	}
	built, err := gate.NewAnywhere(spec, values)
	if err != nil {
		return nil, fmt.Errorf("gate %s: %w", kind, err)
	}
	verdict, err := built.Judge(ctx, loneWork{folder, a})
	if errors.Is(err, inplace.ErrTryAgain) || errors.Is(err, gate.ErrNoOpinion) {
		verdict, err = &eventsv1.Verdict{Gate: kind, Findings: []*eventsv1.Finding{{Message: err.Error()}}}, nil
	}
	return verdict, err
}

func gateSpec(kind string, settings []string) (*eventsv1.Gate, error) {
	texts, err := pairs("set", settings)
	if err != nil {
		return nil, err
	}
	options := map[string]*structpb.Value{}
	for key, text := range texts {
		if options[key], err = pipeline.GateOption(text); err != nil {
			return nil, fmt.Errorf("--set %s: %w", key, err)
		}
	}
	return &eventsv1.Gate{Kind: kind, Options: &structpb.Struct{Fields: options}}, nil
}
