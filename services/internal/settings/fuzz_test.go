package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Settings are refused by the file's name, or else are usable.
func FuzzLoad(f *testing.F) {
	f.Add([]byte("language: ja\nlease: 2s\nretention: 30d\nconcurrency: 2\nlimits: {goal: 2MiB, disk: 1GB, stages: 5, calls: 9}\n"))
	f.Add([]byte("agents: {default: {model: openai/a}}\nbudget: {cost_usd: 5}\nprices: {openai/a: {input: 1, output: 2}}\nsandbox: {hidden: [~/a]}\n"))
	f.Add([]byte("limits: {output: 9223372036854775808, case: -1}\nfetch: {timeout: .inf}"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(filepath.Join(dir, fileName), content, 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := Load(dir, func(string) string { return "" })
		if err != nil {
			if !strings.HasPrefix(err.Error(), fileName) {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		l := s.Limits
		if min(l.Goal, l.Pipeline, l.Case, l.Artifact, l.Output, l.Disk, l.Backlog) < 1 || min(l.Stages, l.Items, l.Processes, l.Calls, s.Concurrency) < 1 ||
			s.Lease <= 0 || s.Retention < 0 || s.Language != "en" && s.Language != "ja" {
			t.Fatalf("accepted %+v", s)
		}
	})
}
