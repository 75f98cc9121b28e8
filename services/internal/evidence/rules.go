package evidence

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const maxFindings = 20

// stageRules apply to every stage. They give a verdict only when broken.
var stageRules = []struct {
	name  string
	check func(context.Context, work, render.Values) ([]*eventsv1.Finding, error)
}{
	{"protect", forbiddenChanges},
	{"outputs", missingOutputs},
	{"work", noWork},
}

func declared(stage *eventsv1.Stage) []string {
	return slices.Concat(stage.GetOutputs(), stage.GetNotes())
}

func forbiddenChanges(_ context.Context, judged work, values render.Values) ([]*eventsv1.Finding, error) {
	spec := judged.stage.Spec
	var only []string
	for _, text := range spec.GetOnly() {
		glob, err := values.Glob(text)
		if err != nil {
			return nil, err
		}
		only = append(only, path.Clean(glob))
	}
	var findings []*eventsv1.Finding
	for _, file := range judged.stage.Work.GetFiles() {
		path := file.GetPath()
		var why string
		switch protecting := slices.IndexFunc(spec.GetProtect(), func(glob string) bool { return protects(glob, path) }); {
		case workspace.Reserved(path):
			why = "belongs to agentloop and is always protected"
		case protecting >= 0:
			why = fmt.Sprintf("is protected by %q", spec.GetProtect()[protecting])
		case len(only) > 0 && !slices.ContainsFunc(only, func(glob string) bool { return covers(glob, path) }) &&
			!slices.ContainsFunc(declared(spec), func(name string) bool { return loop.Within(path, name) }):
			why = "is not among the only files that this stage may change (" + strings.Join(only, ", ") + ")"
		default:
			continue
		}
		findings = append(findings, &eventsv1.Finding{Path: path, Message: fmt.Sprintf("%s was %s, but it %s; leave it as it was", path, verb(file), why)})
	}
	return findings, nil
}

// covers reports whether glob matches path or a folder that it lies in.
func covers(glob, path string) bool {
	glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
	return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
}

// protects errs on the safe side: "*_test.go" means those in every folder.
func protects(glob, path string) bool {
	return covers(glob, path) || strings.Contains(glob, "*") && !strings.Contains(glob, "/") && covers("**/"+glob, path)
}

func verb(file *eventsv1.FileChange) string {
	switch {
	case file.GetAfter() == nil:
		return "deleted"
	case file.GetBefore() == nil:
		return "created"
	default:
		return "changed"
	}
}

func missingOutputs(ctx context.Context, judged work, _ render.Values) ([]*eventsv1.Finding, error) {
	own, changed := judged.Tree(), judged.state.Tree(judged.stage.Spec.GetId())
	var findings []*eventsv1.Finding
	for _, path := range declared(judged.stage.Spec) {
		if slices.ContainsFunc(changed, func(file *eventsv1.FileChange) bool {
			return file.GetAfter() != nil && loop.Within(file.GetPath(), path)
		}) {
			continue
		}
		if _, err := own.File(ctx, path); errors.Is(err, fs.ErrNotExist) {
			findings = append(findings, &eventsv1.Finding{Path: path, Message: path + " is missing; this stage must write it"})
		} else if err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// noWork backs up the trial of a draft, which could not foresee what earlier stages would hand on.
func noWork(_ context.Context, judged work, _ render.Values) ([]*eventsv1.Finding, error) {
	if draft := judged.state.Draft; draft == nil || draft.GetArchetype() != "" || len(judged.stage.Work.GetFiles()) > 0 {
		return nil, nil
	}
	return []*eventsv1.Finding{{Message: "the stage handed on nothing, and a drafted stage never passes with no work done; do the task, or report that you are blocked"}}, nil
}
