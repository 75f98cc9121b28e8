package task

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	taskFile   = ".agentloop/task.json"
	resultFile = ".agentloop/result.json"
	changeFile = ".agentloop/change.diff"
	casesDir   = ".agentloop/cases"
)

// taskJSON is the file that $AGENTLOOP_TASK names.
type taskJSON struct {
	LoopID   string               `json:"loop_id"`
	Stage    string               `json:"stage"`
	Role     string               `json:"role"`
	Cycle    int32                `json:"cycle"`
	Goal     string               `json:"goal"`
	Inputs   map[string]string    `json:"inputs"`
	Item     json.RawMessage      `json:"item"`
	Index    *int32               `json:"index"`
	Outputs  []string             `json:"outputs"`
	Notes    []string             `json:"notes"`
	Feedback string               `json:"feedback"`
	Cases    []caseJSON           `json:"cases"`
	Language string               `json:"language"`
	Rates    []situation.RateJSON `json:"response_rates"`
	Key      string               `json:"idempotency_key"`
}

type caseJSON struct {
	File  string `json:"file"`
	Type  string `json:"type"`
	Title string `json:"title"`
	Path  string `json:"path"`
}

// briefing returns the files under .agentloop/: the task, its cases and its inputs.
func (r *run) briefing() ([]*eventsv1.FileChange, error) {
	task := r.task
	described := taskJSON{
		LoopID: task.GetLoopId(), Stage: task.GetStage(), Role: task.GetRole(), Cycle: task.GetCycle(), Goal: task.GetGoal(),
		Inputs: r.values().Inputs, Outputs: append([]string{}, r.declared()...), Notes: append([]string{}, task.GetNotes()...),
		Feedback: task.GetFeedback(), Cases: []caseJSON{}, Language: task.GetLanguage(), Rates: situation.RatesJSON(task.GetResponseRates()),
		Key: task.GetIdempotencyKey(),
	}
	if task.Index != nil {
		described.Item, described.Index = json.RawMessage(task.GetItem()), new(task.GetIndex())
	}
	var files []*eventsv1.FileChange
	for _, given := range task.GetCases() {
		described.Cases = append(described.Cases, caseJSON{given.GetFile(), caseType(given), given.GetTitle(), casePath(given)})
		files = append(files, newFile(casePath(given), given.GetText()))
	}
	if r.changeSoFar != nil {
		files = append(files, newFile(changeFile, r.changeSoFar))
	}
	for _, input := range task.GetInputs() {
		files = append(files, input.GetFiles()...)
	}
	text, err := json.MarshalIndent(described, "", "  ")
	return append(files, newFile(taskFile, &eventsv1.Blob{Sha256: blob.Hash(text), Size: int64(len(text)), Inline: text})), err
}

// declared returns every file that the stage must leave behind.
func (r *run) declared() []string {
	return slices.Concat(r.task.GetOutputs(), r.task.GetNotes())
}

func (r *run) values() render.Values {
	values := render.ValuesOf(r.task.GetGoal(), r.task.GetInputs())
	if r.task.Index != nil {
		return values.ForItem(int(r.task.GetIndex()), r.task.GetItem())
	}
	return values
}

func newFile(path string, content *eventsv1.Blob) *eventsv1.FileChange {
	return &eventsv1.FileChange{Path: path, After: &eventsv1.Content{Blob: content, Kind: eventsv1.FileKind_FILE_KIND_REGULAR}}
}

func casePath(given *eventsv1.Case) string {
	return path.Join(casesDir, given.GetFile())
}

func caseType(given *eventsv1.Case) string {
	return strings.ToLower(strings.TrimPrefix(given.GetType().String(), "CASE_TYPE_"))
}

// describeChange lets an agent see what earlier stages did, since its copy of the project has no history.
func (r *run) describeChange(ctx context.Context, tree []*eventsv1.FileChange) error {
	const limit = 256 << 10
	if r.task.GetSnapshot() == nil || len(tree) == 0 || r.task.GetAgent().GetAgent().GetTemplate() != nil {
		return nil
	}
	diff, err := patch.Excerpt(ctx, r.Blobs, tree, limit)
	if err == nil {
		r.changeSoFar, err = r.Blobs.PutBytes(ctx, []byte(diff))
	}
	return err
}
