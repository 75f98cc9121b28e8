package scaffold

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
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

// skillFolders are where each coding CLI looks in a project. Three share one, so that none finds the skill twice.
var skillFolders = map[string]string{
	"claude": ".claude/skills/agentloop", "codex": ".agents/skills/agentloop", "gemini": ".agents/skills/agentloop", "opencode": ".agents/skills/agentloop",
}

// SkillFolders returns the folders in which these coding CLIs, or "all", would find the skill.
func SkillFolders(clis []string) ([]string, error) {
	var folders []string
	for _, typed := range clis {
		switch name := strings.ToLower(strings.TrimSpace(typed)); {
		case name == "all":
			folders = slices.AppendSeq(folders, maps.Values(skillFolders))
		case skillFolders[name] == "":
			return nil, fmt.Errorf("%.60q is unknown; use %s, or all", typed, strings.Join(slices.Sorted(maps.Keys(skillFolders)), ", "))
		default:
			folders = append(folders, skillFolders[name])
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders), nil
}

func optionsOf(gate *eventsv1.Gate) (string, error) {
	text, err := etapas.Marshal(gate.GetOptions().AsMap(), "")
	return strings.TrimSpace(string(text)), err
}
