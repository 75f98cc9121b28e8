package settings

import (
	"path/filepath"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Sandbox is how tasks are confined. A pipeline can set none of it.
type Sandbox struct {
	// Choice is for sandbox.Probe. It comes from a variable, never from the file.
	Choice string
	// These are absolute paths, besides the usual ones.
	Writable, Readable, Hidden []string
}

func readSandbox(mapping yamlfile.Value, project string, getenv func(string) string) Sandbox {
	if mapping.Given() && mapping.IsScalar() {
		mapping.Problem("sandbox takes the lists writable, readable and hidden; only the variable AGENTLOOP_SANDBOX=off turns it off")
		return Sandbox{}
	}
	fields := mapping.Fields([]string{"writable", "readable", "hidden"})
	read := func(key string) (paths []string) {
		items, variable := fields.Get(key).Items(), "AGENTLOOP_SANDBOX_"+strings.ToUpper(key)
		for _, path := range filepath.SplitList(getenv(variable)) {
			items = append(items, yamlfile.Scalar(variable, key, path, mapping.Problems()))
		}
		for _, item := range items {
			if path := readFolder(item, project, getenv("HOME")); path != "" {
				paths = append(paths, path)
			}
		}
		return paths
	}
	choice := getenv(sandbox.Variable)
	if err := sandbox.CheckChoice(choice); err != nil {
		yamlfile.Scalar(sandbox.Variable, "sandbox", choice, mapping.Problems()).Problem("%v", err)
	}
	return Sandbox{Choice: choice, Writable: read("writable"), Readable: read("readable"), Hidden: read("hidden")}
}
