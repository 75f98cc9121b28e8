package runner

import (
	"embed"
	"io/fs"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Where a harnessed command leaves its results.
const (
	// Reports matches the runners' reports, and RootFile.
	Reports = ".agentloop/reports/*"
	// RootFile holds the workspace's absolute paths, one a line. Reports are
	// full of them, and they differ from run to run.
	RootFile = ".agentloop/reports/root"
)

const setupScript = ".agentloop/harness/setup.sh"

//go:embed harness
var harness embed.FS

var harnessFiles = sync.OnceValue(func() map[string][]byte {
	files := map[string][]byte{}
	// Embedded files cannot fail to be listed or read.
	_ = fs.WalkDir(harness, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[".agentloop/"+name], _ = harness.ReadFile(name)
		}
		return nil
	})
	return files
})

// Harness runs a test command so that every run is real and no failure hides another.
type Harness struct {
	// Command is the user's shell line.
	Command string
	// Adapt makes the runners that Command reaches write their results to Reports.
	Adapt bool
	// TestTimeout bounds one test, where the runner allows that.
	TestTimeout time.Duration
}

// Shell returns the line to run, which first deletes the files in without.
func (h Harness) Shell(without []string) string {
	var line strings.Builder
	for _, file := range without {
		line.WriteString("rm -f " + shellWord("./"+file) + "; ")
	}
	return line.String() + ". ./" + setupScript + "; " + h.Command
}

// Env returns the variables that Shell needs.
func (h Harness) Env() map[string]string {
	if !h.Adapt {
		return nil
	}
	return map[string]string{
		"AGENTLOOP_ADAPT":        "yes",
		"AGENTLOOP_TEST_TIMEOUT": strconv.FormatFloat(h.TestTimeout.Seconds(), 'f', -1, 64),
	}
}

// Files returns the files that Shell needs, by path, in a new map.
func (h Harness) Files() map[string][]byte {
	if !h.Adapt {
		return map[string][]byte{setupScript: harnessFiles()[setupScript]}
	}
	return maps.Clone(harnessFiles())
}
