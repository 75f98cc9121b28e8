package scaffold

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

const maxSkillName = 64

var validSkillName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// skillName is the folder's, as the Agent Skills format wants, if a skill may have that name.
func skillName(dir string) string {
	if name := filepath.Base(dir); len(name) <= maxSkillName && validSkillName.MatchString(name) {
		return name
	}
	return "agentloop"
}

func optionsOf(gate *eventsv1.Gate) (string, error) {
	text, err := etapas.Marshal(gate.GetOptions().AsMap(), "")
	return strings.TrimSpace(string(text)), err
}
