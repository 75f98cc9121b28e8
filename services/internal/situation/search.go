package situation

import (
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// These keep a long goal, a wall of findings or a migration's files from being sent whole for every stage.
const (
	maxTopicBytes   = 16 << 10
	maxFailureBytes = 4 << 10
	maxFailures     = 8
	maxFindings     = 20
	maxFiles        = 50
	outputLines     = 20
)

// Search words a loop's queries to memory. They may go on to an embeddings
// endpoint, so they hold no secret and no private input.
type Search struct {
	blobs *blob.Store
	state *loop.State
	mask  func(string) string
	topic string
}

// NewSearch reads what all of a loop's queries share.
func NewSearch(ctx context.Context, blobs *blob.Store, state *loop.State) (*Search, error) {
	topic, err := Topic(ctx, blobs, state)
	if err != nil {
		return nil, err
	}
	secrets, err := Masker(ctx, blobs, state)
	if err != nil {
		return nil, err
	}
	private, err := PrivateMask(ctx, blobs, state.Request.GetInputs(), PrivateItems(state)...)
	if err != nil {
		return nil, err
	}
	// Cases hold the same marks, which would be words in common.
	unmark := strings.NewReplacer(PrivateMark, " ", secret.Mark, " ")
	s := &Search{blobs: blobs, state: state, mask: func(text string) string { return unmark.Replace(private(secrets.Text(text))) }}
	s.topic = s.shown(topic, maxTopicBytes)
	return s, nil
}

// Masked returns further text as a query may hold it.
func (s *Search) Masked(text string) string { return s.shown([]string{text}, maxTopicBytes) }

// shown masks before it cuts, since half a value cannot be recognised.
func (s *Search) shown(lines []string, maxBytes int) string {
	text := s.mask(strings.Join(lines, "\n"))
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), maxBytes)], ""))
}

// Query asks about the loop's topic, the failures to answer, and the files of
// those attempts and of the earlier stages, which come first to last.
func (s *Search) Query(ctx context.Context, failures []*loop.Failure, earlier []*loop.Stage) (*servicev1.Query, error) {
	q := &servicev1.Query{Text: s.topic}
	addFile := func(stage, path string) {
		if path != "" && len(q.GetFiles()) < maxFiles && !slices.Contains(q.GetFiles(), path) && !s.isNote(stage, path) {
			q.Files = append(q.Files, path)
		}
	}
	addWork := func(stage string, work *eventsv1.Work) {
		for _, file := range work.GetFiles() {
			addFile(stage, file.GetPath())
		}
	}
	var reasons []string
	failures = failures[:min(len(failures), maxFailures)]
	for _, failure := range failures {
		lines, err := s.reasons(ctx, failure, func(path string) { addFile(failure.Stage, path) })
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, s.shown(lines, maxFailureBytes/len(failures)))
		addWork(failure.Stage, failure.Work)
	}
	for _, stage := range slices.Backward(earlier) {
		addWork(stage.Spec.GetId(), stage.Work)
	}
	q.Failure = strings.TrimSpace(strings.Join(reasons, "\n"))
	return q, nil
}

// reasons returns a failure's findings and the end of its output.
func (s *Search) reasons(ctx context.Context, failure *loop.Failure, addFile func(path string)) (lines []string, err error) {
	output, err := Output(ctx, s.blobs, failure)
	for _, verdict := range Refusals(failure) {
		for _, finding := range verdict.GetFindings()[:min(len(verdict.GetFindings()), maxFindings)] {
			addFile(finding.GetPath())
			// A command's finding is only its exit status, and a gate's remedy is the same whatever went wrong.
			if reason, _, _ := strings.Cut(s.mask(finding.GetMessage()), "; "); verdict.GetGate() != "command" || output == "" {
				lines = append(lines, reason)
			}
		}
	}
	printed := strings.Split(s.mask(output), "\n")
	return append(lines, printed[max(0, len(printed)-outputLines):]...), err
}

// isNote reports whether a path is one that every loop of the pipeline writes, whatever its goal.
func (s *Search) isNote(stage, path string) bool {
	found := s.state.Stage(stage)
	return found != nil && slices.Contains(found.Spec.GetNotes(), path)
}
