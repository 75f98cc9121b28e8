package console

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const itemsPerPage = 50

type itemJSON struct {
	Index    int32  `json:"index"`
	Value    string `json:"value"`
	Status   string `json:"status"`
	Attempts int32  `json:"attempts"`
	// Note is its first finding if it was refused, and else its summary.
	Note string `json:"note"`
}

// items returns a page of a fan-out's items. Its own token is an index, and the API's token of the page that holds it.
func (c *console) items(ctx context.Context, r request) (any, error) {
	start, token, _ := strings.Cut(r.Get("page"), ":")
	from, _ := strconv.Atoi(start) // without one, from the first
	query, items := &servicev1.ListItemsRequest{Namespace: r.namespace, Id: r.Get("id"), Stage: r.Get("stage"), PageToken: token}, []itemJSON{}
	for page, err := range rpc.Pages(ctx, c.gateway.ListItems, query, &query.PageToken) {
		if err != nil {
			return nil, err
		}
		for _, item := range page.GetItems() {
			switch status := etapas.Word(item.GetStatus()); {
			case int(item.GetIndex()) < from, r.Get("status") != "" && r.Get("status") != status:
			case len(items) == itemsPerPage:
				return map[string]any{"items": items, "next": fmt.Sprintf("%d:%s", item.GetIndex(), query.GetPageToken())}, nil
			default:
				items = append(items, itemJSON{item.GetIndex(), clip(item.GetItem(), lineLength), status, item.GetAttempts(), clip(noteOn(item), lineLength)})
			}
		}
	}
	return map[string]any{"items": items, "next": ""}, nil
}

func noteOn(item *servicev1.Item) string {
	for _, verdict := range item.GetEvidence() {
		if !verdict.GetPassed() && len(verdict.GetFindings()) > 0 {
			return situation.Finding(verdict.GetFindings()[0])
		}
	}
	return item.GetSummary()
}
