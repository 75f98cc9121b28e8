package library

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/embedding"
	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

// A case gains seenBoost of its score each time the loops that met it double,
// up to mostBoost.
const seenBoost, mostBoost = 0.04, 0.2

// Entry is a case in the library. Its folder decides its Type.
type Entry struct {
	// File is like "negative-cases/CASE-001-x.md".
	File string
	casefile.Case
	// Text is the Markdown, in UTF-8.
	Text string
	// wording is equal for cases that say the same thing.
	wording func() string
}

// Bans returns the phrases that the case forbids. A Don't counts only in a case
// that a person wrote, so that no agent's lesson becomes a gate.
func (e *Entry) Bans() []string {
	if e.Retired != "" {
		return nil
	}
	if keyOf(e.Source) != "" {
		return e.Banned
	}
	return append(slices.Clone(e.Banned), casefile.QuotedBans(e.Dont)...)
}

// Query describes a piece of work.
type Query struct {
	// Text is what the work is about: a goal and inputs.
	Text string
	// Failure is why the last attempt was refused, and Files the paths that the work has touched.
	Failure string
	Files   []string
	// Context counts for much less: a role and its prompt.
	Context string
	// These hold the cases of the view's Corpus that are most like Text and Failure in meaning.
	NearText, NearFailure []rank.Neighbour
	// Include holds files that Select gives whatever their rank.
	Include []string
	// Found is like Include, but for cases that are withheld.
	Found []string
	// Domain is the one whose pinned cases Select gives.
	Domain string
	// Uses holds, by file, how each case has done.
	Uses map[string]*eventsv1.CaseUse
	// Loop draws lots for the cases in doubt. With no loop they sink instead.
	Loop string
}

func (q *Query) ranked() rank.Query {
	return rank.Query{Text: q.Text, Failure: q.Failure, Files: q.Files, Context: q.Context, NearText: q.NearText, NearFailure: q.NearFailure}
}

// Hit is a case found for a Query.
type Hit struct {
	*Entry
	Score float64
	// Text is the entry's, shortened if Select had to.
	Text string
	// OnTrial says that Select drew lots for the case, and Withheld that it lost.
	OnTrial, Withheld bool
}

// View is the library at one moment. It is safe for concurrent use, and
// callers must not change what it returns.
type View struct {
	// files holds every file in order of name, and cases the usable ones.
	files, cases []*record
	warnings     []string
	// These are built on first use: Save needs no index, and Select no lessons.
	index  func() *rank.Index
	corpus func() *embedding.Corpus
	rules  func() rules
}

func newView(files []*record, indexes *indexer) *View {
	v := &View{files: files, cases: make([]*record, 0, len(files))}
	for _, file := range files {
		if file.warning != "" {
			v.warnings = append(v.warnings, file.warning)
		} else {
			v.cases = append(v.cases, file)
		}
	}
	v.index = sync.OnceValue(func() *rank.Index { return indexes.next(v.cases) })
	v.corpus = sync.OnceValue(v.findCorpus)
	v.rules = sync.OnceValue(v.findRules)
	return v
}

// Warnings names each file or guard that was skipped, with the cause and the remedy.
func (v *View) Warnings() []string {
	return slices.Concat(v.warnings, v.rules().warnings)
}

// Cases returns every usable case, in order of file.
func (v *View) Cases() []Entry {
	entries := make([]Entry, len(v.cases))
	for i, found := range v.cases {
		entries[i] = found.entry
	}
	return entries
}

// Rank returns the relevant cases of either type, best first and then by file.
// A limit of zero or less means all.
func (v *View) Rank(q Query, limit int) []Hit {
	var hits []Hit
	v.index().Search(q.ranked(), func(match rank.Match) {
		if limit <= 0 {
			hits = append(hits, v.hit(q, match))
		} else if !outranked(hits, match, limit) {
			hits = v.keepBest(hits, q, match, limit)
		}
	})
	slices.SortFunc(hits, better)
	return hits
}

func (v *View) hit(q Query, match rank.Match) Hit {
	entry := &v.cases[match.Document].entry
	boost := min(mostBoost, seenBoost*math.Log2(float64(max(1, q.Uses[entry.File].GetSeen()))))
	return Hit{Entry: entry, Score: match.Score * (1 + boost) * q.weightOf(entry), Text: entry.Text}
}

func better(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return strings.Compare(a.File, b.File)
}

// outranked reports, at little cost, that no boost would bring a match into a full list.
func outranked(best []Hit, match rank.Match, limit int) bool {
	return len(best) == limit && (limit == 0 || match.Score*(1+mostBoost) < best[limit-1].Score)
}

// keepBest adds a match to a sorted list that holds at most limit.
func (v *View) keepBest(best []Hit, q Query, match rank.Match, limit int) []Hit {
	if outranked(best, match, limit) {
		return best
	}
	hit := v.hit(q, match)
	if len(best) == limit {
		if better(hit, best[limit-1]) > 0 {
			return best
		}
		best = best[:limit-1]
	}
	at, _ := slices.BinarySearchFunc(best, hit, better)
	return slices.Insert(best, at, hit)
}
