package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/listing"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

const defaultReaders, maxReaders = 1000, 10000

func (c *caseFiles) ListCaseReaders(ctx context.Context, request *servicev1.ListCaseReadersRequest) (*servicev1.ListCaseReadersResponse, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	if err := casefile.CheckPath(request.GetFile()); err != nil {
		return nil, rpc.BadField("file", "%v", err)
	}
	if request.GetLimit() < 0 {
		return nil, rpc.BadField("limit", "it is %d; use 1 to %d", request.GetLimit(), maxReaders)
	}
	// The unfinished go first, so that a loop that ends meanwhile is met twice and not missed.
	readers, err := c.unfinishedReaders(ctx, namespace, request.GetFile())
	if err != nil {
		return nil, err
	}
	var done []*servicev1.CaseReader
	ends := map[string]bool{}
	err = c.log.EachEnded(ctx, namespace, func(id string, ended *eventsv1.Ended) {
		if slices.Contains(ended.GetConsulted(), request.GetFile()) {
			done, ends[id] = append(done, &servicev1.CaseReader{LoopId: id, Status: ended.GetStatus()}), true
		}
	})
	slices.Reverse(done)
	readers = append(slices.DeleteFunc(readers, func(reader *servicev1.CaseReader) bool { return ends[reader.GetLoopId()] }), done...)
	limit := min(len(readers), int(cmp.Or(request.GetLimit(), defaultReaders)), maxReaders)
	return &servicev1.ListCaseReadersResponse{Loops: readers[:limit], Total: int32(len(readers))}, err
}

func (c *caseFiles) unfinishedReaders(ctx context.Context, namespace, file string) (readers []*servicev1.CaseReader, err error) {
	query := listing.Query{Namespace: namespace, Limit: maxPageSize}
	query.Statuses = []eventsv1.Status{eventsv1.Status_STATUS_RUNNING, eventsv1.Status_STATUS_ESCALATED}
	for {
		entries, err := c.index.Find(ctx, query)
		if err != nil || len(entries) == 0 {
			return readers, err
		}
		for _, entry := range entries {
			state, err := c.log.LoadAt(ctx, eventlog.Ref{Namespace: namespace, ID: entry.ID}, entry.Position)
			if err != nil && !errors.Is(err, loop.ErrNotFound) {
				return nil, err
			}
			if err == nil && slices.Contains(state.Consulted(), file) {
				readers = append(readers, &servicev1.CaseReader{LoopId: entry.ID, Status: state.Status})
			}
		}
		query.After = entries[len(entries)-1].Key()
	}
}
