package casesync

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// world is three people and a server. An edit adds a line that no other has, so
// an edit is lost if its line is. Only a person who deletes a file may lose lines.
type world struct {
	*rand.Rand
	t      *testing.T
	server *server
	clones []clone
	edits  int
	// wanted holds the lines that nobody has deleted.
	wanted map[string]bool
}

type side interface {
	read(file string) string
	write(file, text string)
}

var randomFiles = []string{a, b, "negative-cases/丸め.md"}

func lines(text string) []string {
	return slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.HasPrefix(word, "edit-") })
}

func TestNoEditIsEverLost(t *testing.T) {
	s := newServer(t)
	// No folder here is a repository, and asking git that takes most of the time.
	t.Setenv("PATH", "")
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &server{Service: s.Service, t: t, namespace: fmt.Sprint("seed-", seed)}
			w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, server: s, wanted: map[string]bool{}} //nolint:gosec // repeatable
			w.clones = []clone{s.clone(), s.clone(), s.clone()}
			for range 80 {
				w.step()
				w.checkSomewhere(s, w.clones[0], w.clones[1], w.clones[2])
			}
			w.converge()
			for _, one := range []side{s, w.clones[0], w.clones[1], w.clones[2]} {
				w.checkSomewhere(one)
			}
		})
	}
}

func (w *world) step() {
	c := w.clones[w.IntN(len(w.clones))]
	switch n := w.IntN(20); {
	case n < 6:
		w.edit(c)
	case n < 8:
		w.edit(w.server)
	case n < 9:
		c.forget()
	case n < 10:
		// The files arrive by other means, as from git, with no base.
		if from, file := w.clones[w.IntN(len(w.clones))], randomFiles[w.IntN(len(randomFiles))]; c.read(file) == w.server.read(file) && from.read(file) != "" {
			c.write(file, from.read(file))
			c.forget()
		}
	default:
		w.sync(c)
	}
}

func (w *world) edit(where side) {
	file, other := randomFiles[w.IntN(len(randomFiles))], randomFiles[w.IntN(len(randomFiles))]
	before := where.read(file)
	switch n := w.IntN(8); {
	case n == 0:
		for _, line := range lines(before) {
			delete(w.wanted, line)
		}
		where.write(file, "")
	case n == 1 && before != "" && where.read(other) == "":
		where.write(other, w.extended(before))
		where.write(file, "")
	default:
		where.write(file, w.extended(before))
	}
}

func (w *world) extended(before string) string {
	w.edits++
	line := fmt.Sprint("edit-", w.edits)
	w.wanted[line] = true
	if before == "" {
		before = text("random")
	}
	return before + line + []string{"\n", "\r\n"}[w.IntN(2)]
}

// sync pushes or pulls while others edit and the connection fails.
func (w *world) sync(c clone) {
	w.server.loseAnswers = w.IntN(8) == 0
	w.server.meanwhile = func() error {
		switch w.IntN(12) {
		case 0:
			return errCut
		case 1:
			w.edit(c)
		case 2:
			w.edit(w.server)
		}
		return nil
	}
	if _, err := []direction{Push, Pull}[w.IntN(2)](w.t.Context(), c.Config); !errors.Is(err, errCut) {
		must(w.t, err)
	}
	w.server.meanwhile, w.server.loseAnswers = nil, false
}

// converge has each person merge their conflicts, after which all sides agree.
func (w *world) converge() {
	for _, c := range w.clones {
		outcomes, err := Push(w.t.Context(), c.Config)
		must(w.t, err)
		for _, outcome := range outcomes {
			if outcome.Action == Conflict {
				c.write(outcome.File, w.extended(c.read(outcome.File)+w.server.read(outcome.File)))
				_, err := Push(w.t.Context(), c.forcing(outcome.File).Config)
				must(w.t, err)
			}
		}
	}
	for _, c := range w.clones {
		_, err := Pull(w.t.Context(), c.Config)
		must(w.t, err)
		c.want(Push)
	}
}

func (w *world) checkSomewhere(sides ...side) {
	var all []string
	for _, one := range sides {
		for _, file := range randomFiles {
			all = append(all, lines(one.read(file))...)
		}
	}
	for line := range w.wanted {
		if !slices.Contains(all, line) {
			w.t.Fatalf("%s is lost", line)
		}
	}
}
