package library_test

import (
	"os"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestAddKnowsACaseOnlyWhileItIsThere(t *testing.T) {
	const text, first = "# Case: Cents\n- Source: imported from a.md:1 (lesson k)\n- Do: count\n", "negative-cases/CASE-001-cents.md"
	p := newProject(t)
	expect := func(text string, dryRun bool, wantFile string, wantAdded bool) {
		t.Helper()
		file, added, err := p.Add(t.Context(), eventsv1.CaseType_CASE_TYPE_NEGATIVE, text, dryRun)
		if err != nil || file != wantFile || added != wantAdded {
			t.Fatalf("got %q, %v, %v", file, added, err)
		}
	}
	expect(text, true, "", true)
	expect(text, false, first, true)
	expect(text, false, first, false)
	p.must(os.Remove(p.path(first)))
	expect(text, false, first, true)
	expect("# Case: Cents\n- Do: count\n\n## Pattern\nAnother story.\n", false, "negative-cases/CASE-002-cents.md", true)
}
