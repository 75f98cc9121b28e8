package runner

import (
	"encoding/json"
	"regexp"
	"strings"
)

// scriptsOf returns no scripts for a package.json that is missing or damaged.
func scriptsOf(packageJSON string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(packageJSON), &manifest) != nil {
		return nil
	}
	return manifest.Scripts
}

var scriptName = regexp.MustCompile(`[\w:.-]+`)

// testScripts returns the scripts that run tests, their hooks, and the scripts that they name.
func testScripts(packageJSON string) map[string]string {
	scripts, found := scriptsOf(packageJSON), map[string]string{}
	var follow func(name string)
	follow = func(name string) {
		line, exists := scripts[name]
		if _, seen := found[name]; seen || !exists {
			return
		}
		found[name] = line
		for _, next := range append(scriptName.FindAllString(line, -1), "pre"+name, "post"+name) {
			follow(next)
		}
	}
	for name, line := range scripts {
		if strings.Contains(name, "test") || startsRunner.MatchString(line) {
			follow(name)
		}
	}
	return found
}
