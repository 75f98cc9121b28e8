package main

import (
	"context"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// block is a stretch of statements in a coverage profile.
type block struct {
	start, end token.Position
	ran        bool
}

// coverage returns the blocks of each file, under its import path and name.
func (t goTest) coverage(ctx context.Context) (map[string][]block, error) {
	scratch, err := os.MkdirTemp("", "repair-agent-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "profile")
	run, err := t.run(ctx, "-coverpkg=./...", "-coverprofile="+path)
	if err != nil {
		return nil, err
	}
	if !run.built {
		return nil, fmt.Errorf("%s does not build:\n%s", t.name, run.output)
	}
	profile, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	blocks := map[string][]block{}
	for line := range strings.Lines(string(profile)) {
		var b block
		var statements, count int
		file, span, _ := strings.Cut(line, ":")
		if _, err := fmt.Sscanf(span, "%d.%d,%d.%d %d %d", &b.start.Line, &b.start.Column, &b.end.Line, &b.end.Column, &statements, &count); err == nil {
			b.ran = count > 0
			blocks[file] = append(blocks[file], b)
		}
	}
	return blocks, nil
}

func (b block) holds(at token.Position) bool {
	return !precedes(at, b.start) && precedes(at, b.end)
}

func precedes(a, b token.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}
