package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var keepStore = flag.Bool("keep-store", false, "add a store in this version's format to testdata, if there is none")

func storeFormat(p *project) int {
	return decode[struct {
		Format int `json:"store_format,string"`
	}](p, p.run(0, "version", "--json").out()).Format
}

func storeDir(format int) string {
	return filepath.Join(repoRoot, "test/e2e/testdata", fmt.Sprint("format-", format))
}

func TestThisFormatHasAStore(t *testing.T) {
	p := newProject(t, historyFiles())
	dir := storeDir(storeFormat(p))
	if _, err := os.Stat(dir); err == nil {
		return
	} else if !*keepStore {
		t.Fatalf("%v; see docs/upgrades.md", err)
	}
	p.makeHistory()
	recorded, _ := json.MarshalIndent(p.record(), "", " ")
	p.write(filepath.Join(dir, "answers.json"), string(recorded)+"\n")
	p.run(0, "backup", filepath.Join(dir, "backup.zip"))
	p.sh("tar czf " + filepath.Join(dir, "folder.tar.gz") + " --owner=0 --group=0 --exclude=lease.key --exclude=*.lock .agentloop .loop-memory etapas.json agentloop.yaml")
}

// These files are never made again: every later version must pass with them as they are.
func TestEveryEarlierStoreOpensAndItsLoopsFinish(t *testing.T) {
	for format := range storeFormat(projectFor(t, nil)) {
		dir := storeDir(format + 1)
		for name, open := range map[string]string{
			"folder": "tar xzf " + dir + "/folder.tar.gz --no-same-owner", "backup": "agentloop restore " + dir + "/backup.zip",
		} {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				p := newProject(t, nil)
				p.sh(open)
				includes(p, name, p.record(), decode[any](t, p.read(filepath.Join(dir, "answers.json"))))
				p.signal("go")
				p.finishHistory()
			})
		}
	}
}

func TestANewerStoreIsRefusedByNameAndLeftAlone(t *testing.T) {
	const fingerprint = "find .agentloop/nats -type f | sort | xargs cksum"
	p := newProject(t, map[string]string{"quick.yaml": trivial})
	p.run(0, "run", "quick.yaml")
	p.write(".agentloop/nats/format", "99\n")
	before := p.sh(fingerprint)
	contains(t, p.run(4, "list").err(), ".agentloop/nats/format has format 99", "upgrade agentloop")
	contains(t, p.run(4, "run", "quick.yaml").err(), "format 99")
	equal(t, p.sh(fingerprint), before)
}
