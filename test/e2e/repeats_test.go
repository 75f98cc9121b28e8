package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// sameFailure meets one failure with another file order, port, duration, quoted value and ID each time.
const sameFailure = `name: sync
max_retries: 0
on_exhausted: fail
inputs: {customer: {required: true}}
agents: {default: {template: {out.txt: "{{.inputs.customer}}"}}}
stages:
  - id: write
    role: Writer
    outputs: [out.txt]
    gates:
      - command:
          run: |
            read -r name n < out.txt
            [ $((n % 2)) = 0 ] && echo "stale: a.go, b.go" || echo "stale: b.go, a.go"
            echo "customer \"$name\": 127.0.0.1:$((40000 + n)) refused after $n.5ms (request id=r${n}x)"
            exit 1
`

type listedCase struct {
	Type string
	Seen int
}

func (p *project) listed() []listedCase {
	p.Helper()
	return decode[[]listedCase](p, p.run(0, "memory", "list", "--json").out())
}

func meetOneFailure200Times(p *project) {
	p.Helper()
	rows := []string{"customer"}
	for i := range 200 {
		rows = append(rows, fmt.Sprintf("%c%c %d", 'a'+i/20, 'a'+i%20, i))
	}
	p.write("rows.csv", strings.Join(rows, "\n"))
	p.run(1, "batch", "p.yaml", "rows.csv", "--out", "out.jsonl", "--concurrency", "200")
	cases := p.listed()
	equal(p, len(cases), 1)
	equal(p, cases[0].Seen, 200)
}

func TestOneFailureMet200TimesLeavesOneCase(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": sameFailure})
	meetOneFailure200Times(p)
	contains(t, p.cases("negative")[0], "- **Source:** loop ", "refused after")
}

func TestOneFailureMet200TimesOnTwoReplicasLeavesOneCase(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": sameFailure})
	s := newSite(p)
	_, nats := s.nats(1, "")
	s.serveApart(2, "--no-auth", "--nats", nats)
	s.worker("--concurrency", "8")
	s.worker("--concurrency", "8")
	p.use(s)
	meetOneFailure200Times(p)
}

// offerAtOnce has a loop for each title and Do offer that lesson, and returns the negative cases.
func offerAtOnce(t *testing.T, files map[string]string, lessons ...string) (*project, []listedCase) {
	t.Helper()
	p := newProject(t, files)
	p.write("p.yaml", `domain: engineering
max_retries: 0
on_exhausted: fail
agents: {default: {command: "cat > prompt; grep -o '^{\"lessons.*' prompt > .agentloop/result.json; echo done > out.txt"}}
stages:
  - id: write
    role: Writer
    prompt: '{"lessons": [{"type": "negative", "title": "{{.inputs.title}}", "do": ["{{.inputs.do}}"]}]}'
    outputs: [out.txt]
    gates: [file: {path: out.txt}]
`)
	p.write("rows.csv", "title,do\n"+strings.Join(lessons, "\n"))
	p.run(0, "batch", "p.yaml", "rows.csv", "--out", "out.jsonl")
	return p, slices.DeleteFunc(p.listed(), func(c listedCase) bool { return c.Type != "negative" })
}

func TestRewordingsAtOnceLeaveOneCase(t *testing.T) {
	const file, text = ".loop-memory/negative-cases/cache.md", "# ケース: テストのキャッシュで古い結果が出る\n- Do: CIではキャッシュを無効にする\n"
	p, cases := offerAtOnce(t, map[string]string{file: text},
		"Floats lose cents on invoices,Use integer cents for money",
		"Invoice cents are lost with floats,Store monetary amounts in integer cents",
		"On invoices floats lost a cent,For money always use integer cents",
		"古い結果がテストのキャッシュで出た,CIでは必ずキャッシュを無効化してください")
	equal(t, len(cases), 2)
	equal(t, cases[0].Seen, 3)
	equal(t, cases[1].Seen, 1)
	equal(t, p.read(file), text)
}

func TestOppositeLessonsLeaveTwoCasesEach(t *testing.T) {
	_, cases := offerAtOnce(t, nil,
		"The cache in CI,Enable the cache", "The cache in CI,Disable the cache",
		"Indentation,Use tabs rather than spaces", "Indentation,Use spaces rather than tabs",
		"Retries,Retry 3 times", "Retries,Retry 5 times",
		"The nil check,Write err != nil", "The nil check,Write err = nil",
		"キャッシュの設定,キャッシュを使う", "キャッシュの設定,キャッシュを使わない")
	equal(t, len(cases), 10)
}
