// Package builtin holds the pipelines that ship in the binary. They are
// ordinary pipeline files.
package builtin

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names returns the built-in pipelines' names, in order.
func Names() []string {
	entries, _ := files.ReadDir(".") // the root of an embedded folder always reads
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// Source returns a built-in pipeline's file.
func Source(name string) ([]byte, bool) {
	source, err := files.ReadFile(name + ".yaml")
	return source, err == nil
}
