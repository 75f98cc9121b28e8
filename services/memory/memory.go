// Package memory is the service that owns the cases. It does each cycle's
// Learn, and ranks and saves cases for the other services.
package memory

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/memory/internal/ledger"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const (
	defaultLimit = 10
	// staleCounts is how old a loop's view of how each case has done may be.
	staleCounts = time.Second
)

// Config is what the memory service needs.
type Config struct {
	Log   *eventlog.Log
	Blobs *blob.Buckets
	// Dir holds the case folders, and LockFile keeps their writers apart.
	Dir, LockFile string
	// Without a Dir, each namespace has a bucket in JetStream, with that many Replicas.
	JetStream    jetstream.JetStream
	Replicas     int
	MaxCaseBytes int64
	// A stage is given up to PerType cases of each type, within Budget bytes.
	PerType int
	Budget  int64
	// Embeddings may be empty, and Tracing nil.
	Embeddings settings.Embeddings
	Tracing    *telemetry.Tracing
}

// Service is the memory service.
type Service struct {
	servicev1.UnimplementedMemoryServiceServer
	config  Config
	shelves *shelves
	tally   tally
	ledger  *ledger.Ledger
	// warned is the last warning about embeddings that was logged.
	warned atomic.Value
}

// New returns a Service that reads nothing until it is asked.
func New(config Config) *Service {
	return &Service{
		config: config, shelves: newShelves(config), tally: tally{log: config.Log, byNamespace: map[string]counts{}},
		ledger: ledger.New(config.JetStream, config.Replicas),
	}
}

// Run does every Learn step until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	defer s.shelves.close()
	return s.config.Log.Serve(ctx, loop.Learn, s.learn)
}

func (s *Service) read(ctx context.Context, namespace string, maxAge time.Duration) (*library.View, map[string]*eventsv1.CaseUse, error) {
	view, err := s.shelves.of(namespace).library.View(ctx)
	if err != nil {
		return nil, nil, err
	}
	uses, err := s.tally.read(ctx, namespace, maxAge)
	return view, uses, err
}

// Rank orders the cases by relevance to each query.
func (s *Service) Rank(ctx context.Context, request *servicev1.RankRequest) (*servicev1.RankResponse, error) {
	view, uses, err := s.read(ctx, request.GetNamespace(), 0)
	if err != nil {
		return nil, err
	}
	queries := libraryQueries(uses, request.GetQueries()...)
	response := &servicev1.RankResponse{Warnings: append(view.Warnings(), s.addMeaning(ctx, request.GetNamespace(), view, queries, searchPatience)...)}
	for _, query := range queries {
		hits := view.Rank(query, int(cmp.Or(max(0, request.GetLimit()), defaultLimit)))
		response.Rankings = append(response.Rankings, ranking(hits))
	}
	return response, nil
}

// Select picks the cases for each query, and stores their text as it is now.
func (s *Service) Select(ctx context.Context, request *servicev1.SelectRequest) (*servicev1.SelectResponse, error) {
	view, uses, err := s.read(ctx, request.GetNamespace(), staleCounts)
	if err != nil {
		return nil, err
	}
	response := &servicev1.SelectResponse{}
	// A case cut to fit one stage's budget must fit that budget for all.
	shortest := map[string]library.Hit{}
	var files []string
	queries := libraryQueries(uses, request.GetQueries()...)
	// Learn has just asked the same, and has warned of any failure.
	s.addMeaning(telemetry.WithLoop(ctx, request.GetNamespace(), request.GetLoopId(), telemetry.Traceparent(ctx)), request.GetNamespace(), view, queries, loopPatience)
	for _, asked := range queries {
		asked.Domain, asked.Loop = request.GetDomain(), request.GetLoopId()
		hits := view.Select(asked, s.config.PerType, s.config.Budget)
		response.Rankings = append(response.Rankings, ranking(hits))
		for _, hit := range hits {
			earlier, known := shortest[hit.File]
			if !known {
				files = append(files, hit.File)
			}
			if !known || earlier.Withheld || !hit.Withheld && len(hit.Text) < len(earlier.Text) {
				shortest[hit.File] = hit
			}
		}
	}
	for _, file := range files {
		hit := shortest[file]
		given := reference(hit)
		given.Version = hit.Version()
		if !hit.Withheld {
			if given.Text, err = s.config.Blobs.Store(request.GetNamespace()).PutBytes(ctx, []byte(hit.Text)); err != nil {
				return nil, err
			}
		}
		response.Cases = append(response.Cases, given)
	}
	response.Guards = view.Guards(request.GetDomain(), request.GetEveryGuard(), files)
	return response, nil
}

// Catalog lists every readable case.
func (s *Service) Catalog(ctx context.Context, request *servicev1.CatalogRequest) (*servicev1.CatalogResponse, error) {
	view, uses, err := s.read(ctx, request.GetNamespace(), 0)
	if err != nil {
		return nil, err
	}
	response := &servicev1.CatalogResponse{Warnings: view.Warnings()}
	for _, entry := range view.Cases() {
		response.Cases = append(response.Cases, &servicev1.CaseSummary{
			File: entry.File, Type: entry.Type, Title: entry.Title, Date: entry.Date, Domain: entry.Domain,
			Trigger: entry.Trigger, Do: entry.Do, Dont: entry.Dont, Seen: int32(uses[entry.File].GetSeen()), Banned: entry.Bans(),
			Pinned: entry.Pinned, Retired: entry.Retired != "", Guards: entry.Guards, ProposedGuards: entry.Proposed,
		})
	}
	return response, nil
}

// Save writes a lesson, unless a case already holds it.
func (s *Service) Save(ctx context.Context, request *servicev1.SaveRequest) (*servicev1.SaveResponse, error) {
	saved, err := s.shelves.of(request.GetNamespace()).library.Save(ctx, request, time.Now())
	return &servicev1.SaveResponse{Case: saved}, err
}

func libraryQueries(uses map[string]*eventsv1.CaseUse, asked ...*servicev1.Query) (queries []library.Query) {
	for _, query := range asked {
		queries = append(queries, library.Query{
			Text: query.GetText(), Failure: query.GetFailure(), Files: query.GetFiles(), Context: query.GetContext(),
			Include: query.GetInclude(), Found: query.GetFound(), Uses: uses,
		})
	}
	return queries
}

func ranking(hits []library.Hit) *servicev1.Ranking {
	ranked := &servicev1.Ranking{}
	for _, hit := range hits {
		if hit.Withheld {
			ranked.Withheld = append(ranked.Withheld, hit.File)
			continue
		}
		if hit.OnTrial {
			ranked.OnTrial = append(ranked.OnTrial, hit.File)
		}
		ranked.Cases = append(ranked.Cases, reference(hit))
	}
	return ranked
}

func reference(hit library.Hit) *eventsv1.Case {
	return &eventsv1.Case{File: hit.File, Type: hit.Type, Title: hit.Title, Score: hit.Score}
}
