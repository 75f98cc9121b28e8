package listing

import (
	"fmt"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Entry is what a filter can ask of a loop.
type Entry struct {
	ID       string            `json:"id"`
	Created  time.Time         `json:"created"`
	Status   eventsv1.Status   `json:"status"`
	Reason   eventsv1.Reason   `json:"reason,omitempty"`
	Pipeline string            `json:"pipeline"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Position is that of its last transition, so that a reader can tell whether its own copy is current.
	Position uint64 `json:"position"`
}

// EntryOf returns a loop's entry as it is now, but for its position.
func EntryOf(id string, state *loop.State) Entry {
	return Entry{
		ID: id, Created: state.Created, Status: state.Status, Reason: state.Escalation.GetReason(),
		Pipeline: state.Pipeline().GetName(), Labels: state.Request.GetLabels(),
	}
}

// Key orders loops by their creation, and then by their IDs. It never changes,
// which is what keeps pages stable.
type Key string

const timeDigits = 12 + 9

func keyAt(moment time.Time) Key {
	return Key(fmt.Sprintf("%012d%09d", moment.Unix(), moment.Nanosecond()))
}

// Key returns the entry's place in a list.
func (e Entry) Key() Key {
	return keyAt(e.Created) + Key(e.ID)
}

func (k Key) id() string {
	return string(k[timeDigits:])
}

// changes returns what a transition does to its loop's entry.
func changes(transition eventlog.Transition) []func(*Entry) {
	position := transition.Position
	all := []func(*Entry){func(entry *Entry) { entry.Position = position }}
	for _, event := range slices.Concat(transition.History, transition.Events) {
		if apply := change(event); apply != nil {
			all = append(all, apply)
		}
	}
	return all
}

// change returns what an event does to its loop's entry, or nil. It follows the
// state machine, which it spares the indexes from replaying.
func change(event *eventsv1.Event) func(*Entry) {
	status := func(status eventsv1.Status, reason eventsv1.Reason) func(*Entry) {
		return func(entry *Entry) { entry.Status, entry.Reason = status, reason }
	}
	switch kind := event.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		created, name, labels := event.GetTime().AsTime(), kind.Submitted.GetPipeline().GetName(), kind.Submitted.GetLabels()
		return func(entry *Entry) {
			entry.Created, entry.Status, entry.Reason, entry.Pipeline, entry.Labels = created, eventsv1.Status_STATUS_RUNNING, 0, name, labels
		}
	case *eventsv1.Event_Planned:
		if draft := kind.Planned.GetDraft(); draft != nil {
			return func(entry *Entry) { entry.Pipeline = draft.GetPipeline().GetName() }
		}
	case *eventsv1.Event_Escalated:
		return status(eventsv1.Status_STATUS_ESCALATED, kind.Escalated.GetReason())
	case *eventsv1.Event_Resumed, *eventsv1.Event_CancelRequested:
		return status(eventsv1.Status_STATUS_RUNNING, 0)
	case *eventsv1.Event_Ended:
		return status(kind.Ended.GetStatus(), 0)
	}
	return nil
}

// exists is false for a loop whose submission the log no longer holds.
func (e Entry) exists() bool {
	return !e.Created.IsZero()
}
