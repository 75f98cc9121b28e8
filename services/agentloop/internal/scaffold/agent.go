package scaffold

import (
	"path/filepath"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// AddDefaultAgent writes agent, a line of YAML, into dir's settings, which must
// be valid and lack one. The rest of the file stays byte for byte.
func AddDefaultAgent(dir, agent string) error {
	return yamlfile.Addition{Path: []string{"agents", "default"}, Value: agent}.Write(filepath.Join(dir, SettingsFile))
}
