package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const waitsWithALargeFile = `agents: {default: {command: 'seq 20000 > big.txt'}}
stages: [{id: a, role: A, outputs: [big.txt], gates: [file: {path: big.txt}, approval: {}]}]
`

func TestFinishedLoopsExpireAndAWaitingOneKeepsItsFiles(t *testing.T) {
	for _, mode := range []string{"embedded", "server"} {
		t.Run(mode, func(t *testing.T) {
			p := newProject(t, map[string]string{"waits.yaml": waitsWithALargeFile, "quick.yaml": trivial, "agentloop.yaml": "retention: 2s"})
			if mode == "server" {
				_, redis := newSite(p).redis()
				serveAll(p, "--no-auth", "--redis", redis, "--retention", "2s")
			}
			p.run(3, "run", "waits.yaml", "--id", "waiter")
			p.run(0, "run", "quick.yaml", "--id", "finished")
			p.await("the finished loop to expire", func() bool {
				time.Sleep(300 * time.Millisecond)
				return !strings.Contains(p.run(0, "list").out(), "finished")
			})
			contains(t, p.run(2, "status", "finished").err(), "no loop")
			contains(t, p.run(0, "list", "--status", "escalated").out(), "waiter")

			p.run(0, "run", "quick.yaml", "--id", "finished", "The ID is free again")
			p.write("agentloop.yaml", "retention: 30d")
			p.run(0, "artifacts", "waiter", "--stage", "a", "--out", "out")
			contains(t, p.read(filepath.Join("out", "big.txt")), "\n20000\n")
			equal(t, p.run(0, "approve", "waiter", "--json").state().Status, "completed")
		})
	}
}
