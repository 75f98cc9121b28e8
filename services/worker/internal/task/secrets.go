package task

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// maxScanned bounds the search for secrets in what one task leaves.
const maxScanned = 32 << 20

// secretsOf returns the values in this process's environment that a task must not give away.
func secretsOf(task *servicev1.Task) []string {
	named := task.GetEnvironment().GetEnv()
	needs, _ := agentkind.Needs(task.GetAgent().GetAgent())
	for _, need := range needs {
		named = slices.Concat(named, need.Variables)
	}
	return secret.FromEnvironment(os.Environ(), named)
}

// secretVariable is os.Getenv for a variable that an agent names. The worker's own token is not among them.
func secretVariable(name string) string {
	if strings.HasPrefix(name, "AGENTLOOP_") {
		return ""
	}
	return os.Getenv(name)
}

// clean makes text fit to be stored and shown.
func (r *run) clean(text string) string {
	return rpc.Text(r.masker.Text(text))
}

// cleanWork masks the agent's words. Its files must stay as they are, so the
// secrets in them are only pointed out, for whoever quotes them.
func (r *run) cleanWork(ctx context.Context, work *eventsv1.Work) error {
	texts := []*string{&work.Failure, &work.Summary, &work.Blocked}
	for _, lesson := range work.GetLessons() {
		texts = append(texts, &lesson.Title, &lesson.Trigger, &lesson.Pattern)
		for _, rules := range [][]string{lesson.GetDo(), lesson.GetDont()} {
			for i := range rules {
				texts = append(texts, &rules[i])
			}
		}
	}
	for _, text := range texts {
		*text = r.clean(*text)
	}
	blobs, err := r.typedSecrets(ctx)
	if err != nil {
		return err
	}
	for _, file := range work.GetFiles() {
		blobs = append(blobs, file.GetAfter().GetBlob(), file.GetBefore().GetBlob())
	}
	work.Secrets, err = r.findSecrets(ctx, blobs)
	return err
}

// typedSecrets returns the goal and the inputs that a person has put a secret in.
func (r *run) typedSecrets(ctx context.Context) ([]*eventsv1.Blob, error) {
	var blobs []*eventsv1.Blob
	for _, text := range append(slices.Sorted(maps.Values(r.values().Inputs)), r.task.GetGoal()) {
		if slices.ContainsFunc(r.secrets, func(value string) bool { return strings.Contains(text, value) }) {
			blob, err := r.Blobs.PutBytes(ctx, []byte(text))
			if err != nil {
				return nil, err
			}
			blobs = append(blobs, blob)
		}
	}
	return blobs, nil
}

func (r *run) cleanOutcome(ctx context.Context, outcome *eventsv1.Outcome) (err error) {
	outcome.Failure = r.clean(outcome.GetFailure())
	outcome.Secrets, err = r.findSecrets(ctx, append(slices.Collect(maps.Values(outcome.GetFiles())), outcome.GetStdout()))
	return err
}

// findSecrets returns one place of each secret that the blobs hold, plain or inside JSON.
func (r *run) findSecrets(ctx context.Context, blobs []*eventsv1.Blob) ([]*eventsv1.Span, error) {
	var wanted [][]byte
	for _, value := range r.secrets {
		wanted = append(wanted, []byte(value))
		if quoted, _ := json.Marshal(value); len(quoted) != len(value)+2 { // a string always marshals
			wanted = append(wanted, quoted[1:len(quoted)-1])
		}
	}
	var spans []*eventsv1.Span
	room := int64(maxScanned)
	for _, blob := range blobs {
		if len(wanted) == 0 || blob.GetSize() == 0 || blob.GetSize() > room {
			continue
		}
		room -= blob.GetSize()
		content, err := r.Blobs.Bytes(ctx, blob)
		if err != nil {
			return nil, err
		}
		wanted = slices.DeleteFunc(wanted, func(value []byte) bool {
			at := bytes.Index(content, value)
			if at >= 0 {
				spans = append(spans, &eventsv1.Span{Blob: blob, Offset: int64(at), Length: int64(len(value))})
			}
			return at >= 0
		})
	}
	return spans, nil
}
