package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/listing"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
	// maxPageBytes keeps a page of long goals within the 4 MiB that gRPC clients take by default.
	maxPageBytes = 2 << 20
	sealBytes    = 8
)

func (g *gateway) ListLoops(ctx context.Context, request *servicev1.ListLoopsRequest) (*servicev1.ListLoopsResponse, error) {
	query, err := queryOf(request)
	if err != nil {
		return nil, err
	}
	size := min(int(cmp.Or(request.GetPageSize(), defaultPageSize)), maxPageSize)
	// One more shows whether a page follows.
	query.Limit = size + 1
	entries, err := g.index.Find(ctx, query)
	if err != nil {
		return nil, err
	}
	response, taken, weight := &servicev1.ListLoopsResponse{}, 0, 0
	for end := min(size, len(entries)); taken < end && weight < maxPageBytes; {
		views, err := g.summaries(ctx, query, entries[taken:min(taken+parallelReads, end)])
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(views) && weight < maxPageBytes; i++ {
			if taken++; views[i] != nil {
				response.Loops, weight = append(response.Loops, views[i]), weight+proto.Size(views[i])
			}
		}
	}
	if taken < len(entries) {
		response.NextPageToken = pageToken(query, entries[taken-1].Key())
	}
	return response, nil
}

// summaries has nil for a loop that has stopped matching since the index answered.
func (g *gateway) summaries(ctx context.Context, query listing.Query, entries []listing.Entry) ([]*servicev1.Loop, error) {
	views := make([]*servicev1.Loop, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	for i, entry := range entries {
		group.Go(func() error {
			ref := eventlog.Ref{Namespace: query.Namespace, ID: entry.ID}
			state, err := g.Log.LoadAt(ctx, ref, entry.Position)
			if err == nil && query.Matches(listing.EntryOf(ref.ID, state)) {
				views[i] = g.summary(ref, state)
			}
			if errors.Is(err, loop.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	return views, group.Wait()
}

func queryOf(request *servicev1.ListLoopsRequest) (query listing.Query, err error) {
	query.Namespace, err = namespaceOf(request)
	if err := cmp.Or(err, checkFields(request), checkLabels(request.GetLabels())); err != nil {
		return query, err
	}
	query.Filter = listing.Filter{Statuses: request.GetStatuses(), Reasons: request.GetReasons(), Pipeline: request.GetPipeline(), Labels: request.GetLabels()}
	if request.GetSince() != nil {
		query.Since = request.GetSince().AsTime()
	}
	if request.GetUntil() != nil {
		if query.Until = request.GetUntil().AsTime(); query.Until.Before(query.Since) {
			return query, rpc.BadField("until", "it is before since, so no loop could match; swap them")
		}
	}
	if token := request.GetPageToken(); token != "" {
		content, _ := base64.RawURLEncoding.DecodeString(token) // the seal shows any damage
		query.After = listing.Key(content[min(sealBytes, len(content)):])
		if query.After == "" || pageToken(query, query.After) != token {
			return query, rpc.BadField("page_token", "it is not the next_page_token of a list with these filters; repeat the filters, or start without it")
		}
	}
	return query, nil
}

// pageToken holds no state of a server's, so any replica takes it at any time.
func pageToken(query listing.Query, last listing.Key) string {
	return base64.RawURLEncoding.EncodeToString(append(seal(query, last), last...))
}

// seal catches mistakes, and is no secret: a token gives nothing that a filter would not.
func seal(query listing.Query, last listing.Key) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", query.Namespace, query.Filter, last))
	return sum[:sealBytes]
}
