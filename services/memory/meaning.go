package memory

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/memory/internal/embedding"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const (
	backlogWarning = "embeddings are not ready, so cases are ranked by their words alone: "
	outageWarning  = "embeddings cannot be used, so cases are ranked by their words alone: "
)

var (
	loopPatience = embedding.Patience{Backlog: 3 * time.Second, Total: 3 * time.Second}
	// A search answers within the time that a gateway allows, and its caller may ask again.
	searchPatience = embedding.Patience{Backlog: 5 * time.Second, Total: 10 * time.Second, Eager: true}
)

// Backlog returns how far the embedding of cases has come, if a search was
// warned that it is under way. Searching again then waits for more of it.
func Backlog(warning string) (progress string, underWay bool) {
	return strings.CutPrefix(warning, backlogWarning)
}

// addMeaning gives queries their neighbours, if a model is set. It returns warnings.
func (s *Service) addMeaning(ctx context.Context, namespace string, view *library.View, queries []library.Query, patience embedding.Patience) []string {
	shelf := s.shelves.of(namespace)
	if shelf.finder == nil {
		return nil
	}
	var texts []string
	for _, query := range queries {
		texts = append(texts, query.Text, query.Failure)
	}
	near, err := shelf.finder.Near(ctx, view.Corpus(), texts, patience)
	for i, query := range queries {
		queries[i].NearText, queries[i].NearFailure = near[query.Text], near[query.Failure]
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	if _, underWay := errors.AsType[embedding.BacklogError](err); underWay {
		return []string{backlogWarning + err.Error()}
	}
	warning := outageWarning + err.Error()
	// A command shows the warning itself, but a server's operator sees only the log.
	if s.config.Dir == "" && s.warned.Swap(warning) != warning {
		slog.WarnContext(ctx, "embeddings cannot be used", "error", err)
	}
	return []string{warning}
}
