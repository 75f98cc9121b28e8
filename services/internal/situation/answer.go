package situation

import (
	"context"
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

var fenced = regexp.MustCompile("(?ms)^```+[ \\t]*(?i:ya?ml|json)?[ \\t]*\\r?\\n(.*?)^```+[ \\t]*\\r?$")

// Answer returns the data in the file with which an agent answered a question,
// without the fence and the chat that models put round it. It is "" if the file
// is missing, no text, or over limit.
func Answer(ctx context.Context, blobs *blob.Store, work *eventsv1.Work, path string, limit int64) (string, error) {
	for _, file := range work.GetFiles() {
		if content := file.GetAfter().GetBlob(); file.GetPath() == path && content != nil && content.GetSize() <= limit {
			text, err := Head(ctx, blobs, content, limit)
			if inner := fenced.FindStringSubmatch(text); inner != nil {
				text = inner[1]
			}
			return strings.TrimRight(text, " \t\r\n"), err
		}
	}
	return "", nil
}
