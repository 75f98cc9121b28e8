package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// BenchmarkLargeProject uses 50,000 files of about 1 KB.
func BenchmarkLargeProject(b *testing.B) {
	f := newFixture(b, "git init -q")
	for i := range 50_000 {
		dir := fmt.Sprint(f.project, "/", i/50)
		text := strings.Repeat(fmt.Sprintln("line of file", i), 50)
		f.must(errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(fmt.Sprint(dir, "/", i), []byte(text), 0o644)))
	}
	spec := workspace.Spec{Snapshot: f.snapshot()}
	measure := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
	stage := func() { f.task(spec, nil, "echo edit >>0/0; touch new") }
	measure("snapshot/cold", func() { f.state = b.TempDir(); f.snapshot() })
	measure("snapshot/warm", func() { f.sh(f.project, "echo edit >>0/0"); f.snapshot() })
	measure("stage/cold", func() { f.pool = workspace.NewPool(b.TempDir(), f.project); stage() })
	measure("stage/warm", stage)
}
