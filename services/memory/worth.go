package memory

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// GetCaseStats says how each case has done.
func (s *Service) GetCaseStats(ctx context.Context, request *servicev1.GetCaseStatsRequest) (*servicev1.GetCaseStatsResponse, error) {
	view, uses, err := s.read(ctx, request.GetNamespace(), 0)
	if err != nil {
		return nil, err
	}
	var entries []library.Entry
	response := &servicev1.GetCaseStatsResponse{}
	switch file := request.GetFile(); {
	case file == "":
		entries = view.Cases()
		response.Rates, err = s.ledger.Rates(ctx, request.GetNamespace(), 0)
	case view.Case(file) == nil:
		return nil, noSuchCase(file)
	default:
		entries = append(entries, *view.Case(file))
	}
	for _, entry := range entries {
		stats := &servicev1.CaseStats{Case: entry.Reference(), Use: uses[entry.File], Standing: entry.Standing(uses), Pinned: entry.Pinned, Retired: entry.Retired != ""}
		if use := stats.GetUse(); use.GetVersion() != "" && use.GetVersion() != entry.Version() {
			stats.Use = &eventsv1.CaseUse{Seen: use.GetSeen(), Stages: use.GetStages(), Passed: use.GetPassed(), Recurred: use.GetRecurred()}
		}
		response.Cases = append(response.Cases, stats)
	}
	return response, err
}

// MarkCase promotes, retires or restores a case.
func (s *Service) MarkCase(ctx context.Context, request *servicev1.MarkCaseRequest) (*servicev1.MarkCaseResponse, error) {
	const maxReasonBytes = 1000
	var mark func([]byte) ([]byte, error)
	switch request.GetMark() {
	case servicev1.CaseMark_CASE_MARK_PROMOTE:
		mark = promote
	case servicev1.CaseMark_CASE_MARK_RETIRE:
		note := strings.TrimSuffix(time.Now().Format(time.DateOnly)+", "+strings.TrimSpace(request.GetReason()), ", ")
		mark = func(content []byte) ([]byte, error) { return casefile.Retire(content, note) }
	case servicev1.CaseMark_CASE_MARK_RESTORE:
		mark = casefile.Restore
	default:
		return nil, rpc.BadField("mark", "use CASE_MARK_PROMOTE, CASE_MARK_RETIRE or CASE_MARK_RESTORE")
	}
	if len(request.GetReason()) > maxReasonBytes {
		return nil, rpc.BadField("reason", "it is over %d bytes; shorten it", maxReasonBytes)
	}
	entry, err := s.entry(ctx, request.GetNamespace(), request.GetFile())
	if err != nil {
		return nil, err
	}
	response := &servicev1.MarkCaseResponse{}
	response.Changed, err = s.shelves.of(request.GetNamespace()).library.Edit(ctx, entry.File, func(content []byte) ([]byte, error) {
		marked, err := mark(content)
		if err != nil {
			return nil, status.Errorf(codes.FailedPrecondition, "%s is left as it is: %v", entry.File, err)
		}
		after, err := casefile.Parse(marked)
		response.Guards = after.Guards
		return marked, err
	})
	return response, err
}

func promote(content []byte) ([]byte, error) {
	c, err := casefile.Parse(content)
	switch {
	case err != nil:
		return nil, err
	case c.Retired != "":
		return nil, errors.New("it is retired; restore it first, with `agentloop memory retire --undo`")
	case len(c.Guards)+len(c.Proposed) == 0:
		return nil, errors.New("it proposes no guard; write one in it, as a line like \"- **Guard:** `pattern`\"")
	}
	for _, pattern := range c.Proposed {
		if _, err := casefile.CompileGuard(pattern); err != nil {
			return nil, errors.New("its proposed guard cannot serve: " + err.Error())
		}
	}
	return casefile.Promote(content)
}
