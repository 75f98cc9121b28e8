package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// elsewhere is an empty folder whose agents share p's box.
func (p *project) elsewhere() *project {
	other := newSite(p).project
	other.write("agentloop.yaml", p.read("agentloop.yaml"))
	return other
}

func TestABackupMovesALaptopsHistoryToAClusterAndBack(t *testing.T) {
	laptop := newProject(t, historyFiles())
	laptop.makeHistory()
	before, file := laptop.record(), filepath.Join(laptop.box, "laptop.zip")
	contains(t, laptop.run(0, "backup", file).out(), "45 loops")
	equal(t, laptop.sh("stat -c %a "+file), "600\n")
	contains(t, laptop.run(2, "backup", file).err(), "--force")

	cluster, home := laptop.elsewhere(), laptop.elsewhere()
	s := newSite(cluster)
	_, nats := s.nats(3, "")
	_, redis := s.redis()
	s.serveApart(1, "--no-auth", "--nats", nats, "--redis", redis)
	cluster.use(s)
	cluster.env = append(cluster.env, "AGENTLOOP_NAMESPACE=books")
	equal(t, cluster.run(0, "list", "--json").out(), "[]\n")
	contains(t, cluster.run(0, "restore", file).out(), "Added 45 loops")
	contains(t, cluster.run(0, "restore", file).out(), "Added 0 loops and 0 cases")
	includes(cluster, "cluster", cluster.record(), before)

	cluster.run(0, "backup", file, "--force")
	contains(t, home.run(0, "restore", file).out(), "resume --status running")
	includes(home, "home", home.record(), before)

	laptop.signal("go")
	s.worker("--namespace", "books")
	cluster.finishHistory()
	home.finishHistory()
	// The interrupted work ran in three places under one key, and a retry had a new one.
	keys := strings.Fields(laptop.boxed("keys-interrupted"))
	equal(t, len(keys) == 3 && keys[0] == keys[1] && keys[0] == keys[2], true)
	keys = strings.Fields(laptop.boxed("keys-refused"))
	equal(t, len(keys) == 3 && keys[0] != keys[1] && keys[1] == keys[2], true)
}

func TestARestoreChangesNothingThatIsThere(t *testing.T) {
	const typed = ".loop-memory/negative-cases/typed.md"
	p := newProject(t, map[string]string{"quick.yaml": trivial, typed: "# Theirs\n"})
	p.run(0, "run", "quick.yaml", "theirs", "--id", "same")
	p.run(0, "run", "quick.yaml", "theirs", "--id", "other")
	file := filepath.Join(p.box, "b.zip")
	p.run(0, "backup", file)

	mine := p.elsewhere()
	whole := p.read(file)
	for name, damaged := range map[string]string{"cut": whole[:len(whole)-30], "flipped": whole[:200] + "XXXX" + whole[204:], "text": "hello", "empty": ""} {
		mine.write(name, damaged)
		contains(t, mine.run(2, "restore", name).err(), name, "backup")
	}
	mine.sh(`python3 -c 'import zipfile; zipfile.ZipFile("later.zip", "w").writestr("manifest.json", "{\"format\": 99}")'`)
	contains(t, mine.run(2, "restore", "later.zip").err(), "later.zip has format 99", "upgrade agentloop")
	lacks(t, mine.sh("ls -A"), ".agentloop\n", ".loop-memory")

	mine.write(typed, "# Mine\n")
	mine.write("quick.yaml", trivial)
	mine.run(0, "run", "quick.yaml", "mine", "--id", "same")
	contains(t, mine.run(1, "restore", file).err(), `"same": another loop has its ID`, "typed.md: it is here already")
	equal(t, mine.read(typed)+mine.status("same").Goal+mine.status("other").Goal, "# Mine\nminetheirs")
}

func TestABackupKeepsTheCountsOfExpiredLoops(t *testing.T) {
	p := newProject(t, oneStage(learnsOnRetry, "", ""))
	p.run(0, "run", "p.yaml", "tides")
	p.run(0, "run", "p.yaml", "tides")
	p.write("agentloop.yaml", "retention: 1s")
	p.await("the loops to expire", func() bool {
		time.Sleep(300 * time.Millisecond)
		return p.run(0, "list", "--json").out() == "[]\n"
	})
	p.write("agentloop.yaml", "")
	p.run(0, "run", "p.yaml", "tides")
	file, other := filepath.Join(p.box, "b.zip"), p.elsewhere()
	p.run(0, "backup", file)
	for _, into := range []*project{other, other, p} {
		into.run(0, "restore", file)
		equal(t, into.stats("negative-cases/CASE-001").Seen, 3)
	}
}

func TestARestoredLoopIsHeldToItsNewNamespace(t *testing.T) {
	p := newProject(t, map[string]string{"waits.yaml": waitsWithALargeFile})
	p.run(3, "run", "waits.yaml", "--id", "waiter")
	file := filepath.Join(p.box, "b.zip")
	p.run(0, "backup", file)
	s := newSite(p)
	s.write(accessFile, "namespaces:\n  strict: {}\n  lax: {allow: {commands: true}, environment: {env: [BOX]}}\n")
	strict, lax, submitter := s.mint("strict", "boss", "admin"), s.mint("lax", "boss", "admin"), s.mint("lax", "ci", "submitter")
	s.address = s.serve("--config", accessFile, "--workers", "0").address
	p.use(s)
	contains(t, p.as("strict", strict).run(1, "restore", file).err(), `"waiter"`, "allow.commands")
	p.as("lax", submitter).run(4, "restore", file)
	p.as("lax", submitter).run(4, "backup", "stolen.zip")
	lacks(t, p.sh("ls -A"), "stolen", ".tmp")
	p.as("lax", lax).run(0, "restore", file)
	equal(t, p.as("lax", lax).run(0, "approve", "waiter", "--json").state().Status, "completed")
}

func TestARestoreNamesALoopThatHasGoneFurtherInTheBackup(t *testing.T) {
	p := newProject(t, map[string]string{"waits.yaml": waitsWithALargeFile})
	monday, tuesday, moved := filepath.Join(p.box, "mon.zip"), filepath.Join(p.box, "tue.zip"), filepath.Join(p.box, "moved.zip")
	p.run(3, "run", "waits.yaml", "--id", "waiter")
	p.run(0, "backup", monday)
	other := p.elsewhere()
	other.run(0, "restore", monday)
	other.run(0, "backup", moved)
	p.run(0, "restore", moved)

	p.run(0, "approve", "waiter")
	p.run(0, "backup", tuesday)
	contains(t, other.run(1, "restore", tuesday).err(), `"waiter": it is here already, but without its later events`)
	equal(t, other.status("waiter").Status, "escalated")
	p.run(0, "restore", monday)
}

func TestABackupThatHasLostSomethingSparesTheOneThatItReplaces(t *testing.T) {
	p := newProject(t, map[string]string{"bulky.yaml": bulky})
	p.run(0, "run", "bulky.yaml", "first", "--id", "first")
	file := filepath.Join(p.box, "b.zip")
	lacks(t, p.run(0, "backup", file).err(), "private inputs")
	contains(t, p.run(0, "backup", "inside.zip").err(), "agents get a copy")
	p.run(0, "backup", file, "--force")
	for i, loss := range []string{"rm -r .agentloop/nats/inventory .agentloop/nats/jetstream/*/streams/OBJ_*", "rm -r .agentloop"} {
		earlier := p.read(file)
		p.sh(loss)
		contains(t, p.run(1, "backup", file, "--force").err(), "is kept as")
		// The next night's has lost nothing more.
		lacks(t, p.run(1-i, "backup", file, "--force").err(), "is kept as")
		spared := strings.Fields(p.sh(`ls "$BOX"/b-*.zip`))
		equal(t, len(spared), i+1)
		equal(t, p.read(spared[i]) == earlier, true)
	}
}

func TestAHistoryTooLongForOneRecordIsRestoredWhole(t *testing.T) {
	p := newProject(t, map[string]string{"quick.yaml": trivial, "rows.csv": "a,b,c,d,e,f,g,h,i\n" + strings.Repeat(","+strings.Repeat("x", 1e6), 9)[1:]})
	p.run(0, "batch", "quick.yaml", "rows.csv", "--out", "out.jsonl")
	long := decode[state](t, p.read("out.jsonl")).LoopID
	p.run(0, "run", "quick.yaml")
	file, other := filepath.Join(p.box, "b.zip"), p.elsewhere()
	p.run(0, "backup", file)
	other.write("agentloop.yaml", "limits: {artifact: 8MiB}")
	contains(t, other.run(2, "restore", file).err(), long, "limits.artifact")
	other.write("agentloop.yaml", "")
	contains(t, other.run(0, "restore", file).out(), "Added 2 loops")
	equal(t, other.run(0, "events", long, "--json").out() == p.run(0, "events", long, "--json").out(), true)
	contains(t, p.run(0, "restore", file).out(), "Added 0 loops")
}
