package e2e

import (
	"fmt"
	"maps"
	"strings"
	"syscall"
)

// ledgerly edits a project. Its input says how the first attempt goes.
const ledgerly = `name: ledgerly
workspace: project
max_retries: 0
inputs: {how: {private: true}}
agents:
  default:
    command: |
      echo "$AGENTLOOP_IDEMPOTENCY_KEY" >> "$BOX/keys-$AGENTLOOP_LOOP_ID"
      if grep -q '"how": "stall"' "$AGENTLOOP_TASK" && [ ! -e "$BOX/go" ]; then sleep 600; fi
      if grep -q '"how": "stumble"' "$AGENTLOOP_TASK" && [ "$AGENTLOOP_CYCLE" = 1 ]; then echo wrong; else seq 3000; fi >> ledger.txt
      echo appended
stages:
  - {id: append, role: Clerk, gates: [command: {run: 'grep -q opening ledger.txt && grep -q 3000 ledger.txt'}%s]}
`

func historyFiles() map[string]string {
	files := map[string]string{
		"ledger.txt": "opening\n" + strings.Repeat("brought forward\n", 400),
		"plain.yaml": fmt.Sprintf(ledgerly, ""), "signed.yaml": fmt.Sprintf(ledgerly, ", approval: {}"),
		".loop-memory/negative-cases/typed.md": "\ufeff# ケース：端数\r\n・Guard：`float`\r\n",
	}
	maps.Copy(files, outreachFiles)
	return files
}

// makeHistory leaves loops in every state, with artifacts, cases and outcomes.
func (p *project) makeHistory() {
	p.Helper()
	run := func(pipeline, id, how string) *process {
		return p.start("run", pipeline, "balance the books", "--id", id, "--input", "how="+how, "--label", "team=帳簿")
	}
	p.run(0, sendOutreach...)
	p.run(0, joinReplies...)
	run("plain.yaml", "completed", "smoothly").exits(0)
	run("plain.yaml", "refused", "stumble").exits(3)
	run("plain.yaml", "cancelled", "stumble").exits(3)
	p.run(0, "cancel", "cancelled")
	run("signed.yaml", "unsigned", "smoothly").exits(3)
	stalled := run("plain.yaml", "interrupted", "stall")
	p.awaitBoxed("keys-interrupted")
	stalled.kill(syscall.SIGINT).exits(130)
}

// record returns, by command, the JSON that describes what is settled in a history.
func (p *project) record() map[string]any {
	p.Helper()
	answers := map[string]any{}
	for _, command := range []string{"status completed", "status cancelled", "status refused", "diff completed", "memory list", "memory stats"} {
		answers[command] = decode[any](p, p.run(0, append(strings.Fields(command), "--json")...).out())
	}
	answers["events"] = decode[any](p, "["+strings.ReplaceAll(strings.TrimSpace(p.run(0, "events", "completed", "--json").out()), "\n", ",")+"]")
	answers["logs"] = strings.Contains(p.run(0, "logs", "completed").out(), "appended")
	answers["loops"] = float64(len(decode[[]state](p, p.run(0, "list", "--json").out())))
	// Restoring adds an event to a loop that waits.
	delete(answers["status refused"].(map[string]any), "updated_at")
	return answers
}

// includes fails unless got has all that want has. It may have more keys.
func includes(p *project, path string, got, want any) {
	p.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			// A restore may be into any namespace.
			if key != "namespace" {
				includes(p, path+"."+key, fields[key], value)
			}
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			p.Fatalf("%s has %d items, want %d", path, len(items), len(want))
		}
		for i := range want {
			includes(p, fmt.Sprintf("%s[%d]", path, i), items[i], want[i])
		}
	default:
		if got != want {
			p.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

// finishHistory takes each unfinished loop to its end, and reads what they made.
func (p *project) finishHistory() {
	p.Helper()
	equal(p, p.run(0, "resume", "interrupted", "--json").state().Status, "completed")
	equal(p, p.run(0, "resume", "refused", "--json").state().Status, "completed")
	equal(p, p.run(0, "approve", "unsigned", "--json").state().Status, "completed")
	for _, id := range []string{"completed", "interrupted", "refused", "unsigned"} {
		p.run(0, "artifacts", id, "--out", id)
		contains(p, p.read(id+"/ledger.txt"), "opening\nbrought forward\n", "\n3000\n")
		contains(p, p.run(0, "explain", id).out(), id)
	}
	p.write("crm.csv", "email,replied\nlead3@example.com,yes\nlead5@example.com,no")
	contains(p, p.run(0, "memory", "outcome", "crm.csv", "--key", "email", "--metric", "replied").out(), "(10 of 20)", "(2 of 20")
}
