// Package citation traces a Markdown text's claims, through its footnotes, to
// the words and figures of its sources.
package citation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

// Problem is a fault at a line of the text, with its remedy.
type Problem struct {
	Line    int
	Message string
}

// Notes is a text's footnotes, traced to their sources.
type Notes struct {
	// Problems are those of the footnotes, used or not.
	Problems []Problem
	byLabel  map[string]*note
}

type note struct {
	// A note has a source or a calculation.
	source      string
	calculation string
	evidence    figure.Evidence
	sound       bool
	// supposed says that the source is a scenario, and asked that it is the user's question.
	supposed, asked bool
}

type tracer struct {
	library *source.Library
	// own is the text itself, which is no source for what it says.
	own string
	// opened holds each source's text, or why it has none.
	opened map[string]opened
}

type opened struct {
	text    readings
	problem string
}

// Trace looks up each footnote of a document, which was parsed from text. Its
// error is one of reading the library.
func Trace(ctx context.Context, text string, document prose.Document, library *source.Library) (*Notes, error) {
	t := tracer{library: library, own: fold(text) + " ", opened: map[string]opened{}}
	notes := &Notes{byLabel: map[string]*note{}}
	for _, footnote := range document.Footnotes {
		traced := &note{}
		problem, err := t.trace(ctx, footnote.Source, traced)
		if err != nil {
			return nil, err
		}
		label := strings.ToLower(footnote.Label)
		if notes.byLabel[label] != nil {
			problem = "is defined twice; give each quote a label of its own"
		}
		notes.byLabel[label] = traced
		if traced.sound = problem == ""; !traced.sound {
			notes.Problems = append(notes.Problems, Problem{footnote.Line, fmt.Sprintf("[^%s] %s", footnote.Label, problem)})
		}
	}
	return notes, nil
}

var betweenQuotes = lazy.Regexp(`["”」』] ?(?:[,;、]|and)? ?["“「『]`)

func (t tracer) trace(ctx context.Context, definition string, traced *note) (problem string, err error) {
	if len(definition) > maxChecked {
		return fmt.Sprintf("is over %d KiB; quote only the words that support the claim", maxChecked>>10), nil
	}
	ways := references(definition)
	if folded := figure.Fold(definition); len(ways) == 0 && strings.ContainsAny(folded, "=≈≒") && !strings.Contains(folded, "://") {
		traced.calculation = folded
		return "", nil
	}
	if len(ways) == 0 {
		return `is not a source and a quote; write it as [^1]: report.pdf p. 3 "the source's exact words", with nothing after the quote`, nil
	}
	for _, reading := range ways {
		name, known := t.library.Resolve(reading.source)
		if !known {
			continue
		}
		found, err := t.open(ctx, name)
		if err != nil || found.problem != "" {
			return found.problem, err
		}
		traced.source, traced.supposed, traced.asked = name, name == t.library.Supposed(), t.library.IsQuestion(name)
		problem := found.text.trace(name, reading, &traced.evidence)
		if quotes := betweenQuotes().Split(reading.quote, -1); problem != "" && len(quotes) > 1 {
			for _, reading.quote = range quotes {
				if found.text.trace(name, reading, &traced.evidence) != "" {
					return problem, nil
				}
			}
			return "", nil
		}
		return problem, nil
	}
	return t.unknown(ways[0].source), nil
}

func (t tracer) unknown(name string) string {
	names := t.library.Names()
	if len(names) == 0 {
		return fmt.Sprintf("cites %q, but no sources were given; remove the claim and its footnote", name)
	}
	return fmt.Sprintf("cites %q, which is not among the sources; cite one of these, or remove the claim: %s", name, list(names))
}

func (t tracer) open(ctx context.Context, name string) (opened, error) {
	found, known := t.opened[name]
	if known {
		return found, nil
	}
	document, err := t.library.Document(ctx, name)
	if unreadable, ok := errors.AsType[*source.UnreadableError](err); ok {
		found.problem = "cannot be checked: " + unreadable.Error()
	} else if err != nil {
		return found, err
	} else if found.text = newReadings(document); found.text.literal.text == t.own {
		found.problem = "cites the text itself; cite another source"
	}
	t.opened[name] = found
	return found, nil
}

// Support is what some footnotes offer a claim.
type Support struct {
	figure.Evidence
	// Sources are those that it quotes, and Undefined the labels with no footnote.
	Sources, Undefined []string
	// Broken says that a footnote has a problem of its own, or is undefined.
	Broken bool
	// Documented says that it quotes more than the user's question.
	Documented   bool
	calculations []string
	supposed     bool
}

// Support gathers the footnotes with these labels.
func (n *Notes) Support(labels []string) *Support {
	var s Support
	joined := map[*note]bool{}
	for _, label := range labels {
		traced := n.byLabel[strings.ToLower(label)]
		again := joined[traced]
		switch joined[traced] = true; {
		case traced == nil:
			s.Undefined, s.Broken = append(s.Undefined, label), true
		case again:
		case !traced.sound:
			s.Broken = true
		case traced.calculation != "":
			s.calculations = append(s.calculations, traced.calculation)
		default:
			s.Join(traced.evidence)
			s.Documented = s.Documented || !traced.asked
			s.Sources, s.supposed = append(s.Sources, traced.source), s.supposed || traced.supposed
		}
	}
	return &s
}
