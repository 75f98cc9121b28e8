package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// layouts are ways in which people turn a document into a case.
var layouts = map[string]func(title, text string) string{
	"pattern": func(title, text string) string {
		return "# Case: " + title + "\n- **Date:** 2026-03-04\n- **Domain:** engineering\n\n## Pattern/Technique\n" + text + "\n"
	},
	"trigger": func(title, text string) string {
		return "# Case: " + title + "\n- **Trigger/Context:** " + oneLine(text) + "\n"
	},
	"plain": func(title, text string) string { return "# " + title + "\n\n" + text + "\n" },
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// project is a folder in which the program runs.
type project struct{ program, dir string }

func caseFile(number int) string { return fmt.Sprintf("negative-cases/CASE-%06d.md", number) }

func (p project) write(number int, layout string, document item) error {
	if layouts[layout] == nil {
		return fmt.Errorf("there is no layout %q; use pattern, trigger or plain", layout)
	}
	path := filepath.Join(p.dir, ".loop-memory", caseFile(number))
	text := layouts[layout](cmp.Or(oneLine(document.Title), "untitled"), document.Text)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

func (p project) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, p.program, append([]string{"-C", p.dir}, args...)...)
}

func (p project) run(ctx context.Context, args ...string) error {
	if output, err := p.command(ctx, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("agentloop %s: %w: %.2000s", strings.Join(args, " "), err, output)
	}
	return nil
}

// searcher is a running `memory search -`.
type searcher struct {
	process *exec.Cmd
	queries io.WriteCloser
	answers *json.Decoder
}

func (p project) search(ctx context.Context, flags ...string) (*searcher, error) {
	process := p.command(ctx, append(flags, "memory", "search", "-", "--json")...)
	process.Stderr = os.Stderr
	queries, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &searcher{process, queries, json.NewDecoder(bufio.NewReader(answers))}, process.Start()
}

// ask returns the files of the best ten cases.
func (s *searcher) ask(query string) (files []string, err error) {
	if _, err := fmt.Fprintln(s.queries, oneLine(query)); err != nil {
		return nil, err
	}
	var hits []struct{ File string }
	if err := s.answers.Decode(&hits); err != nil {
		return nil, fmt.Errorf("reading the answer of memory search: %w", err)
	}
	for _, hit := range hits {
		files = append(files, hit.File)
	}
	return files, nil
}

func (s *searcher) close() error { return errors.Join(s.queries.Close(), s.process.Wait()) }
