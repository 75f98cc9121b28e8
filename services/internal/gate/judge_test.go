package gate_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

type options = map[string]any

func spec(t *testing.T, kind string, given options) *eventsv1.Gate {
	t.Helper()
	fields, err := structpb.NewStruct(given)
	if err != nil {
		t.Fatal(err)
	}
	return &eventsv1.Gate{Kind: kind, Options: fields}
}

func judge(t *testing.T, kind string, given options, work gate.Work) *eventsv1.Verdict {
	t.Helper()
	configured, err := gate.New(spec(t, kind, given), render.Values{})
	if err != nil {
		t.Fatal(err)
	}
	return replay(t, configured, work)
}

// replay judges until no run is missing, and checks what holds for every verdict.
func replay(t *testing.T, configured gate.Gate, work gate.Work) *eventsv1.Verdict {
	t.Helper()
	for {
		verdict, err := configured.Judge(t.Context(), work)
		if missing, ok := errors.AsType[*notRunError](err); ok {
			if err = missing.run(t.Context()); err == nil {
				continue
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		if encoded, err := proto.Marshal(verdict); err != nil || len(encoded) > 32<<10 {
			t.Errorf("the verdict encodes to %d bytes, with error %v", len(encoded), err)
		}
		if said := findings(verdict); strings.Contains(said, work.Nonce()) || strings.Contains(said, "gate test") {
			t.Errorf("the findings differ from run to run:\n%s", said)
		}
		return verdict
	}
}

func findings(verdict *eventsv1.Verdict) string {
	var lines []string
	for _, finding := range verdict.GetFindings() {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", finding.GetPath(), finding.GetLine(), finding.GetMessage()))
	}
	return strings.Join(lines, "\n")
}

// passes is the expectation of a verdict with no finding.
const passes = ""

// expect checks that the verdict passes, or that its first finding has the wanted text.
func expect(t *testing.T, verdict *eventsv1.Verdict, want string) {
	t.Helper()
	first, _, _ := strings.Cut(findings(verdict), "\n")
	if verdict.GetPassed() != (want == passes) || !strings.Contains(first, want) {
		t.Fatalf("want %q, got passed=%v:\n%s\n%v", want, verdict.GetPassed(), findings(verdict), verdict.GetDetails().AsMap())
	}
}

// expectDetail checks that a detail, printed, has the wanted text.
func expectDetail(t *testing.T, verdict *eventsv1.Verdict, key, want string) {
	t.Helper()
	if got := fmt.Sprint(verdict.GetDetails().AsMap()[key]); !strings.Contains(got, want) {
		t.Errorf("details.%s is %q, want %q in it", key, got, want)
	}
}

func needs(t *testing.T, probe ...string) {
	t.Helper()
	err := exec.CommandContext(t.Context(), probe[0], probe[1:]...).Run()
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("CI must have `%s`: %v", strings.Join(probe, " "), err)
	default:
		t.Skipf("needs `%s`: %v", strings.Join(probe, " "), err)
	}
}

// bug is a project and the options of its gates.
type bug struct {
	snapshot *tree
	options  options
}

func (b bug) with(extra options) options {
	all := maps.Clone(b.options)
	maps.Copy(all, extra)
	return all
}

func (b bug) red(t *testing.T, changes files, extra options) *eventsv1.Verdict {
	t.Helper()
	return judge(t, "red", b.with(extra), work{snapshot: b.snapshot, tree: b.snapshot.with(changes)})
}

// reproduced is a bug after a stage that passed red.
type reproduced struct {
	bug
	tree    *tree
	verdict *eventsv1.Verdict
}

func (b bug) reproduce(t *testing.T, tests files) reproduced {
	t.Helper()
	tree := b.snapshot.with(tests)
	verdict := judge(t, "red", b.with(options{"tests_only": true}), work{snapshot: b.snapshot, tree: tree})
	expect(t, verdict, passes)
	return reproduced{b, tree, verdict}
}

func (r reproduced) green(t *testing.T, changes files, extra options) *eventsv1.Verdict {
	t.Helper()
	given := r.with(extra)
	given["tests_from"] = "reproduce"
	return judge(t, "red_green", given, work{snapshot: r.snapshot, reproduced: r.tree, tree: r.tree.with(changes), verdicts: []*eventsv1.Verdict{r.verdict}})
}

// attempt is a stage's changes, and what the gate should say first.
type attempt struct {
	changes files
	options options
	want    string
}

func try(t *testing.T, judge func(*testing.T, files, options) *eventsv1.Verdict, attempts map[string]attempt) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(attempts)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, judge(t, attempts[name].changes, attempts[name].options), attempts[name].want)
		})
	}
}
