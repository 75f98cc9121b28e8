package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

const bulky = `name: bulky
agents: {default: {command: 'head -c 60000 /dev/urandom | base64 > out.txt'}}
stages: [{id: a, role: A, outputs: [out.txt], gates: [file: {path: out.txt}]}]
`

// onSmallDisk runs a script in a folder of 8 MB that only it can see. `try` prints a command's exit status and its last line.
func (p *project) onSmallDisk(script string) string {
	p.Helper()
	p.write("bulky.yaml", bulky)
	p.write("script.sh", `mkdir disk; mount -t tmpfs -o size=8m none disk; cp bulky.yaml disk; cd disk
try() { status=0; agentloop "$@" > "$BOX/said" 2>&1 || status=$?; echo "$status $(tail -1 "$BOX/said")"; }
agentloop run bulky.yaml first --id first > "$BOX/said" 2>&1
`+script)
	if output, err := exec.CommandContext(p.Context(), "unshare", "-rm", "mount", "-t", "tmpfs", "none", p.box).CombinedOutput(); err != nil {
		p.Skipf("needs to mount a small disk: %v: %s", err, output)
	}
	return p.sh("AGENTLOOP_SANDBOX=off unshare -rm sh -e script.sh")
}

func TestAFullDiskIsNamedAndHarmsNothing(t *testing.T) {
	p := newProject(t, nil)
	said := p.onSmallDisk(`for room in 0 8 16 32 64 80 88 92 96 100; do
  cat /dev/zero > filler 2> "$BOX/said" || truncate -s -${room}K filler
  try run bulky.yaml "with $room" --id "k$room"
  rm filler
  agentloop run bulky.yaml "with $room" --id "k$room" > "$BOX/said" 2>&1 || agentloop resume "k$room" > "$BOX/said" 2>&1
done
agentloop memory lint > "$BOX/said" 2>&1; agentloop backup "$BOX/b.zip" > "$BOX/said"; agentloop list --status completed --json > "$BOX/list"`)
	contains(t, said, "4 agentloop: the disk that holds")
	for line := range strings.Lines(said) {
		if !strings.HasPrefix(line, "0 ") {
			contains(t, line, "is full", "free some space")
		}
	}
	equal(t, len(decode[[]state](t, p.boxed("list"))), 11)
}

func TestAReadOnlyFolderIsNamed(t *testing.T) {
	p := newProject(t, nil)
	said := p.onSmallDisk(`mkdir fresh; mount -o remount,ro "$PWD"
try run bulky.yaml second; try status first; try -C fresh run ../bulky.yaml second
mount -o remount,rw "$PWD"; agentloop status first`)
	equal(t, strings.Count(said, "cannot be written to (read-only file system)"), 3)
	contains(t, said, "4 agentloop", "completed")
}

func TestADamagedStoreIsNamedAndLeftAlone(t *testing.T) {
	const streams, fingerprint = ".agentloop/nats/jetstream/$G/streams/", "find .agentloop/nats/jetstream -name '*.blk' | sort | xargs cksum"
	for name, c := range map[string]struct{ file, damage string }{
		"cut short":         {"loops/msgs/1.blk", "truncate -s -100 '%s'"},
		"overwritten":       {"loops/msgs/1.blk", "cp -p '%[1]s' stamp; printf XXXX | dd of='%[1]s' bs=1 seek=300 conv=notrunc; touch -r stamp '%[1]s'"},
		"an artifact lost":  {"OBJ_artifacts-default/msgs/1.blk", "rm '%s'"},
		"after a crash too": {"loops/meta.inf", "echo junk > '%s'; rm .agentloop/nats/inventory"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{"bulky.yaml": bulky})
			p.run(0, "run", "bulky.yaml", "first", "--id", "first")
			file := streams + c.file
			whole := p.read(file)
			p.sh(fmt.Sprintf(c.damage, file))
			before := p.sh(fingerprint)
			for range 2 {
				contains(t, p.run(4, "run", "bulky.yaml", "second").err(), "damaged", file, "restore a backup")
			}
			equal(t, p.sh(fingerprint), before)
			p.write(file, whole)
			p.run(0, "artifacts", "first", "--out", "out")
		})
	}
}

func TestADamagedConsumerIsMadeAgain(t *testing.T) {
	const consumers = "cd '.agentloop/nats/jetstream/$G/streams/loops/obs'; "
	p := newProject(t, map[string]string{"waits.yaml": waitsWithALargeFile, "quick.yaml": trivial})
	p.run(3, "run", "waits.yaml", "--id", "waiter")
	sound := p.sh(consumers + "cat timer_default/meta.inf")
	// The last says that all through position 127 is done, so the planner would skip the next loop.
	p.sh(consumers + `sed -i s/ack_policy/ack_pOlixy/ compress_default/meta.inf; truncate -s 4 verify_default/o.dat
printf '\026\002\177\177\000\000\000\000' > plan_default/o.dat`)
	equal(t, p.run(0, "approve", "waiter", "--json").state().Status, "completed")
	p.run(0, "run", "quick.yaml")
	equal(t, p.sh(consumers+"cat timer_default/meta.inf"), sound)
}
