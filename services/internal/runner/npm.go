package runner

import "encoding/json"

// scriptsOf returns no scripts for a package.json that is missing or damaged.
func scriptsOf(packageJSON string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(packageJSON), &manifest) != nil {
		return nil
	}
	return manifest.Scripts
}
