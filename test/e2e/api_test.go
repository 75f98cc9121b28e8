package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The manual's examples show what they print as comments.
func TestTheManualsCurlAndGrpcurlExamplesDriveALoop(t *testing.T) {
	p := newProject(t, nil)
	for _, program := range []string{"curl", "grpcurl", "jq", "sha256sum"} {
		needs(t, program)
	}
	var script, want strings.Builder
	for _, name := range []string{"api.md", "events.md"} {
		page, err := os.ReadFile(filepath.Join(repoRoot, "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlocks(string(page), "sh") {
			for line := range strings.Lines(block) {
				if printed, isComment := strings.CutPrefix(line, "# "); isComment {
					want.WriteString(printed)
				} else {
					script.WriteString(line)
				}
			}
		}
	}
	const usualAddress = "127.0.0.1:7420"
	contains(t, script.String(), usualAddress, "/approve", "call Approve", "/events")
	got := p.sh(strings.ReplaceAll(script.String(), usualAddress, serveAll(p, "--no-auth").address))
	equal(t, got, want.String())
	contains(t, p.run(0, "list", "--pipeline", "notice", "--status", "completed").out(), "notice-1", "notice-2")
}
