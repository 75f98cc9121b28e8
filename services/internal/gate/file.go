package gate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const noLimit = -1

type fileGate struct {
	path                  string
	contains, notContains []string
	matches               []*regexp.Regexp
	minWords, maxWords    int
}

func newFile(o *options) Gate {
	o.require("path", "report.md")
	g := fileGate{
		path:        o.path("path"),
		contains:    o.texts("contains"),
		notContains: o.texts("not_contains"),
		matches:     o.patterns("matches"),
		minWords:    o.count("min_words", 0),
		maxWords:    o.count("max_words", noLimit),
	}
	if g.maxWords != noLimit && g.minWords > g.maxWords {
		o.refuse("min_words", "is %d, above max_words (%d), so no file could pass; lower it", g.minWords, g.maxWords)
	}
	return g
}

func (g fileGate) Criterion() string {
	parts := []string{g.path + " exists and is not empty"}
	for _, text := range g.contains {
		parts = append(parts, "contains "+quoted(text))
	}
	for _, text := range g.notContains {
		parts = append(parts, "does not contain "+quoted(text))
	}
	for _, pattern := range g.matches {
		parts = append(parts, "matches "+quotedPattern(pattern))
	}
	if g.minWords > 0 {
		parts = append(parts, fmt.Sprintf("has at least %d words", g.minWords))
	}
	if g.maxWords != noLimit {
		parts = append(parts, fmt.Sprintf("has at most %d words", g.maxWords))
	}
	return strings.Join(parts, ", ")
}

func (g fileGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("file")
	file, err := work.Tree().File(ctx, g.path)
	if errors.Is(err, fs.ErrNotExist) {
		j.failAt(g.path, 0, "%s does not exist; write it, and list it under the stage's outputs", g.path)
		return j.verdict(), nil
	}
	if err != nil {
		return nil, err
	}
	scan := newTextScan(slices.Concat(g.contains, g.notContains))
	if err := readText(ctx, file, scan.read); err != nil {
		return nil, err
	}
	j.count("words", scan.words.Count())
	if !scan.hasContent {
		j.failAt(g.path, 0, "%s is empty; write its content", g.path)
		return j.verdict(), nil
	}
	g.judgePhrases(j, scan)
	for _, pattern := range g.matches {
		err := readText(ctx, file, func(text io.Reader) error {
			if !pattern.MatchReader(bufio.NewReader(text)) {
				j.failAt(g.path, 0, "%s has nothing that matches %s; add text that does", g.path, quotedPattern(pattern))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	switch words := scan.words.Count(); {
	case words < g.minWords:
		j.failAt(g.path, 0, "%s has %d words, fewer than %d; write more", g.path, words, g.minWords)
	case g.maxWords != noLimit && words > g.maxWords:
		j.failAt(g.path, 0, "%s has %d words, more than %d; shorten it", g.path, words, g.maxWords)
	}
	return j.verdict(), nil
}

func (g fileGate) judgePhrases(j *judgement, scan *textScan) {
	beyondASCII := func(r rune) bool { return r > '~' }
	if scan.unknownEncoding && strings.ContainsFunc(strings.Join(scan.phrases, ""), beyondASCII) {
		j.failAt(g.path, 0, "%s is neither UTF-8 nor UTF-16, so it cannot be searched; save it as UTF-8", g.path)
		return
	}
	for _, text := range g.contains {
		if scan.firstLine[text] == 0 {
			j.failAt(g.path, 0, "%s does not contain %s; add it", g.path, quoted(text))
		}
	}
	for _, text := range g.notContains {
		if line := scan.firstLine[text]; line > 0 {
			j.failAt(g.path, line, "%s contains %s; remove it", g.path, quoted(text))
		}
	}
}

func quotedPattern(pattern *regexp.Regexp) string {
	return quoted(strings.TrimPrefix(pattern.String(), byLine))
}
