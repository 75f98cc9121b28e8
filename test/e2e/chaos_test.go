package e2e

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shortChaos has each way of doing harm once. `make chaos` deals them to every part.
const shortChaos = "^(kill a worker|freeze a dispatcher|kill NATS while all recovers|empty Redis|delete a pool's consumer|" +
	"cut the NATS leader's routes|slow a service's link to NATS|fill the NATS leader's disk)$"

// It runs alone, since its twenty processes would starve other tests.
func TestAClusterUnderFaultsLosesNothing(t *testing.T) {
	onlyOnLinux(t)
	needs(t, "redis-server")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binDir, "./test/chaos")
	build.Dir = repoRoot
	if output, err := build.CombinedOutput(); errors.Join(err, buildNATS()) != nil {
		t.Fatalf("%v: %s", errors.Join(err, buildNATS()), output)
	}
	// A busy machine loses leases of its own accord, hence the redeliveries.
	run := exec.CommandContext(t.Context(), filepath.Join(binDir, "chaos"),
		"-only", shortChaos, "-faults", "8", "-loops", "150", "-rate", "4", "-lease", "3s", "-longest", "4s", "-redeliveries", "100")
	run.Env = baseEnv(t)
	output, err := run.CombinedOutput()
	if t.Logf("\n%s", output); err != nil {
		t.Fatal(err)
	}
	contains(t, string(output), "and 8 faults", "found nothing lost")
	if strings.Contains(string(output), "NOT RUN") {
		t.Skip("the other faults passed, but a full disk needs to mount a small one")
	}
	contains(t, string(output), "8 kinds of fault")
}
