package gateway

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

func (o operations) ListActions(ctx context.Context, request *servicev1.ListActionsRequest) (*servicev1.ListActionsResponse, error) {
	namespace, err := namespaceOf(request)
	if err = cmp.Or(err, checkFields(request)); err != nil {
		return nil, err
	}
	for _, kind := range request.GetKinds() {
		if !slices.Contains(books.Kinds, kind) {
			return nil, rpc.BadField("kinds", "%.40q is unknown; use %s", kind, strings.Join(books.Kinds, ", "))
		}
	}
	all, err := o.actions(ctx, namespace)
	if err != nil {
		return nil, err
	}
	response := &servicev1.ListActionsResponse{}
	for _, action := range all {
		if selects(request, action) {
			response.Actions = append(response.Actions, action)
		}
	}
	slices.SortFunc(response.GetActions(), func(a, b *servicev1.Action) int {
		return cmp.Or(b.GetTime().AsTime().Compare(a.GetTime().AsTime()), strings.Compare(b.GetId(), a.GetId()))
	})
	if len(response.GetActions()) > maxPageSize {
		response.Actions, response.NextPageToken = response.GetActions()[:maxPageSize], placeOf(response.GetActions()[maxPageSize-1])
	}
	return response, nil
}

// placeOf sorts as the actions do.
func placeOf(action *servicev1.Action) string {
	return fmt.Sprintf("%020d%s", action.GetTime().AsTime().UnixNano(), action.GetId())
}

func selects(request *servicev1.ListActionsRequest, action *servicev1.Action) bool {
	at := action.GetTime().AsTime()
	return (len(request.GetKinds()) == 0 || slices.Contains(request.GetKinds(), action.GetKind())) &&
		(request.GetBy() == "" || request.GetBy() == action.GetBy()) &&
		!at.Before(request.GetSince().AsTime()) && (request.GetUntil() == nil || at.Before(request.GetUntil().AsTime())) &&
		(request.GetPageToken() == "" || placeOf(action) < request.GetPageToken())
}

// actions reads the log where there are no books, as in a folder.
func (o operations) actions(ctx context.Context, namespace string) (map[string]*servicev1.Action, error) {
	if o.gateway.Books != nil {
		return o.gateway.Books.Actions(ctx, namespace)
	}
	found := map[string]*servicev1.Action{}
	return found, o.gateway.eachLoop(ctx, namespace, func(ref eventlog.Ref, position uint64) error {
		events, err := o.gateway.Log.EventsAt(ctx, ref, position)
		for _, action := range books.Actions(ref.ID, events) {
			found[action.GetId()] = action
		}
		return err
	})
}
