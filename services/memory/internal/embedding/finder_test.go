package embedding

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

var cases = []string{"invoice lost cent", "roses need mulch", "", "tokens leaked"}

func many(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf("a%d b%[1]d c%d", i, i%7))
	}
	return texts
}

func TestWhatIsNearDoesNotDependOnTheModelsRange(t *testing.T) {
	for _, crowd := range []float64{0, 1} {
		s := newStandIn(t)
		s.crowd = crowd
		p := s.start("m", cases...)
		p.finds("bill lost penny", 0)
		p.finds("submarine navigation charts")
	}
}

func TestACaseIsEmbeddedOnceForEachModelAndDimension(t *testing.T) {
	s := newStandIn(t)
	embeds := func(p process, want ...string) {
		t.Helper()
		p.finds("bill lost penny", 0)
		if got := s.taken(); !slices.Equal(got, want) {
			t.Errorf("embedded %q, want %q", got, want)
		}
	}
	all := []string{"bill lost penny", "invoice lost cent", "roses need mulch", "tokens leaked"}
	first := s.start("m", append(cases, cases[1])...)
	embeds(first, all...)
	embeds(first)
	embeds(s.start("m", cases[0], "roses need sun"), "bill lost penny", "roses need sun")
	embeds(s.start("other", cases...), all...)
	s.with(func() { s.dimension = 256 })
	embeds(s.start("m", cases...), all...)
	first.finds("tokens leaked", 3)
	if got := s.taken(); len(got) != 1 {
		t.Errorf("after the change of dimension, another replica embedded %q", got)
	}
	if err := s.js.DeleteStream(t.Context(), "embeddings-team"); err != nil {
		t.Fatal(err)
	}
	embeds(s.start("m", cases...), all...)
}

func TestAServersLimitsAreFound(t *testing.T) {
	s := newStandIn(t)
	s.intercept = func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
		switch {
		case len(texts) > 5:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case slices.ContainsFunc(texts, func(text string) bool { return len(text) > 600 }):
			http.Error(w, "input is too large to process. increase the physical batch size", http.StatusInternalServerError)
		case slices.Contains(texts, "filtered"):
			w.WriteHeader(http.StatusBadRequest)
		default:
			return false
		}
		return true
	}
	p := s.start("m", append([]string{strings.Repeat("invoice cent ", 9000), "filtered"}, many(100)...)...)
	p.finds(strings.Repeat("bill penny ", 9000), 0)
	p.finds("filtered")
	if s.requests > 120 {
		t.Errorf("it took %d requests", s.requests)
	}
}

func TestAFailingEndpointIsNamedAndLeftAlone(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"answered 401; put a key that it accepts in MY_KEY": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"answered 400 no such model for Bearer [secret]": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no such model for "+r.Header.Get("Authorization"), http.StatusBadRequest)
		},
		"answered 503":             func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"one vector for each text": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"cannot be reached":        func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"gave no answer within":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(want, func(t *testing.T) {
			s := newStandIn(t)
			s.intercept = func(w http.ResponseWriter, r *http.Request, _ []string) bool { answer(w, r); return true }
			p := s.start("m", cases...)
			if strings.Contains(want, "no answer") {
				p.model.timeout = 50 * time.Millisecond
			}
			p.fails("bill", patient, want)
			s.with(func() { s.intercept = nil })
			p.fails("bill", patient, want)
			p.model.restUntil, p.model.timeout = time.Now(), requestTimeout
			p.finds("bill lost penny", 0)
		})
	}
}

func TestNobodyWaitsTwiceForABacklogOrASlowQuery(t *testing.T) {
	s := newStandIn(t)
	gate := make(chan struct{})
	hold := func(_ http.ResponseWriter, r *http.Request, _ []string) bool {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
		return false
	}
	s.intercept = hold
	p := s.start("m", cases...)
	hasty, loop := Patience{Backlog: time.Millisecond, Total: time.Millisecond}, Patience{Backlog: time.Hour, Total: time.Hour}
	p.fails("bill", hasty, "of 4 cases have yet to be embedded")
	p.fails("bill", loop, "of 4 cases have yet to be embedded")
	close(gate)
	p.finds("bill lost penny", 0)

	s.with(func() { gate = make(chan struct{}) })
	p.fails("mulch", hasty, "gave no answer")
	p.fails("tokens", loop, "gave no answer")
	p.finds("bill lost penny", 0)
}

func TestJapaneseIsLeftToTheWordsIfTheModelCannotReadIt(t *testing.T) {
	s := newStandIn(t)
	s.start("multilingual", "cent").finds("硬貨", 0)
	s.with(func() { s.englishOnly = true })
	p := s.start("english", "cent", "請求書")
	p.fails("潜水艦", patient, "english cannot tell Japanese texts apart")
	p.finds("penny", 0)
}

func TestSecretsAreNotSent(t *testing.T) {
	s := newStandIn(t)
	_, err := s.start("m", "call with the-endpoints-key", "postgres://shop:hunter2hunter2@db/shop").try("use ghp_"+strings.Repeat("a1B2", 9), patient)
	sent := s.taken()
	if err != nil || len(sent) != 3 {
		t.Errorf("sent %q, %v", sent, err)
	}
	for _, text := range sent {
		if !strings.Contains(text, "[secret]") {
			t.Errorf("sent %q", text)
		}
	}
}

func TestALargeSpaceFindsTheNearest(t *testing.T) {
	s := newStandIn(t)
	s.crowd, s.dimension = 0.5, 100
	p := s.start("m", append(many(2*shortlist), "", "invoice lost cent")...)
	for query, want := range map[string]int{"bill lost penny": 2*shortlist + 1, "a7 b7": 7, "a2999 b2999 c3": 2999} {
		if got, err := p.try(query, patient); len(got) == 0 || got[0] != want || !p.corpus.space.isLarge() {
			t.Errorf("%s found %v, %v", query, got, err)
		}
	}
}
