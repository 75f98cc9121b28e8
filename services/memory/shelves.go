package memory

import (
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/memory/internal/bucket"
	"github.com/agentloop-dev/agentloop/services/memory/internal/embedding"
	"github.com/agentloop-dev/agentloop/services/memory/internal/folder"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// shelf is one namespace's memory.
type shelf struct {
	library *library.Library
	// bucket is nil if the cases lie in a folder.
	bucket *bucket.Store
	// finder is nil without embeddings.
	finder *embedding.Finder
}

// shelves gives each namespace its shelf. A folder is one shelf for them all.
type shelves struct {
	config Config
	folder *shelf
	// model is nil without embeddings.
	model *embedding.Model

	mu          sync.Mutex
	byNamespace map[string]*shelf
}

func newShelves(config Config) *shelves {
	s := &shelves{config: config, byNamespace: map[string]*shelf{}}
	if config.Embeddings.Model != "" {
		s.model = embedding.NewModel(embedding.Config{Embeddings: config.Embeddings, Tracer: config.Tracing.Memory()})
	}
	if config.Dir != "" {
		s.folder = &shelf{library: library.New(folder.New(config.Dir, config.LockFile, config.MaxCaseBytes)), finder: s.finder(tenancy.Default)}
	}
	return s
}

func (s *shelves) finder(namespace string) *embedding.Finder {
	if s.model == nil {
		return nil
	}
	return s.model.Finder(s.config.JetStream, s.config.Replicas, namespace)
}

func (s *shelves) close() {
	if s.model != nil {
		s.model.Close()
	}
}

func (s *shelves) of(namespace string) *shelf {
	if s.folder != nil {
		return s.folder
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byNamespace[namespace] == nil {
		store := bucket.New(bucket.Config{
			JetStream: s.config.JetStream, Replicas: s.config.Replicas, Namespace: namespace,
			Blobs: s.config.Blobs.Kept(namespace), MaxCaseBytes: s.config.MaxCaseBytes,
		})
		s.byNamespace[namespace] = &shelf{library: library.New(store), bucket: store, finder: s.finder(namespace)}
	}
	return s.byNamespace[namespace]
}
