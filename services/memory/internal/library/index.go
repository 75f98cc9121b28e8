package library

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/embedding"
	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// casesPerWorker is enough work to be worth a goroutine.
const casesPerWorker = 200

// indexer makes each view's index from the last that it made.
type indexer struct {
	mu        sync.Mutex
	cases     []*record
	documents []*rank.Terms
	index     *rank.Index
}

func (x *indexer) next(cases []*record) *rank.Index {
	x.mu.Lock()
	defer x.mu.Unlock()
	documents, was := make([]*rank.Terms, len(cases)), make([]int32, len(cases))
	var fresh []int
	at := 0
	for i, each := range cases {
		for at < len(x.cases) && x.cases[at] != each && x.cases[at].entry.File <= each.entry.File {
			at++
		}
		if at < len(x.cases) && x.cases[at] == each {
			documents[i], was[i] = x.documents[at], int32(at)
			at++
		} else {
			was[i], fresh = -1, append(fresh, i)
		}
	}
	var group sync.WaitGroup
	for batch := range slices.Chunk(fresh, max(casesPerWorker, 1+len(fresh)/runtime.GOMAXPROCS(0))) {
		group.Go(func() {
			analyzer := rank.NewAnalyzer()
			for _, i := range batch {
				documents[i] = analyzer.Analyze(cases[i].document())
			}
		})
	}
	group.Wait()
	x.cases, x.documents, x.index = cases, documents, x.index.Next(documents, was)
	return x.index
}

// document is empty for a retired case, which nothing is to find.
func (r *record) document() rank.Document {
	c := &r.entry.Case
	if c.Retired != "" {
		c = &casefile.Case{}
	}
	return rank.Document{Title: c.Title, Trigger: c.Trigger, Lessons: strings.Join(slices.Concat(c.Do, c.Dont), "\n"), Body: c.Pattern, Code: c.Artifact}
}

// meaning puts what says most first, since a model reads only the start.
func (r *record) meaning() string {
	d := r.document()
	parts := slices.DeleteFunc([]string{d.Title, d.Trigger, d.Lessons, d.Body, d.Code}, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n")
}

func (v *View) findCorpus() *embedding.Corpus {
	corpus := &embedding.Corpus{Texts: make([]*embedding.Text, len(v.cases))}
	for i, each := range v.cases {
		corpus.Texts[i] = &each.text
	}
	return corpus
}

// Corpus returns the cases as a Query's neighbours must name them.
func (v *View) Corpus() *embedding.Corpus { return v.corpus() }
