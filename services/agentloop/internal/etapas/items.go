package etapas

import (
	"encoding/json"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// Items counts a fan-out's items.
type Items struct {
	Total     int32 `json:"total"`
	Completed int32 `json:"completed"`
	Failed    int32 `json:"failed"`
	// List is only in `status --items`.
	List []Item `json:"list,omitzero"`
}

// Item is one item of a fan-out.
type Item struct {
	Index    int32           `json:"index"`
	Item     json.RawMessage `json:"item"`
	Status   string          `json:"status"`
	Attempts int32           `json:"attempts"`
	Evidence []Verdict       `json:"evidence"`
	Summary  string          `json:"summary,omitempty"`
}

// ItemsOf returns the list of a fan-out's items.
func ItemsOf(views []*servicev1.Item) []Item {
	items := make([]Item, len(views))
	for i, view := range views {
		value := json.RawMessage(secret.Own().Text(view.GetItem()))
		if !json.Valid(value) {
			value, _ = json.Marshal(string(value)) // masking cut across its syntax
		}
		items[i] = Item{view.GetIndex(), value, Word(view.GetStatus()), view.GetAttempts(), []Verdict{}, view.GetSummary()}
		for _, verdict := range view.GetEvidence() {
			items[i].Evidence = append(items[i].Evidence, VerdictOf(verdict))
		}
	}
	return items
}
