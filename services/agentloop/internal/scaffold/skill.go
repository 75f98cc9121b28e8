package scaffold

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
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

// SkillFolders returns the folders in which these coding CLIs, or "all", would find the skill.
func SkillFolders(clis []string) ([]string, error) {
	var folders []string
	for _, typed := range clis {
		names := []string{strings.ToLower(strings.TrimSpace(typed))}
		if names[0] == "all" {
			names = codingcli.Names()
		}
		for _, name := range names {
			if codingcli.SkillsFolder(name) == "" {
				return nil, fmt.Errorf("%.60q is unknown; use %s, or all", typed, strings.Join(codingcli.Names(), ", "))
			}
			folders = append(folders, codingcli.SkillsFolder(name)+"/agentloop")
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders), nil
}

func optionsOf(gate *eventsv1.Gate) (string, error) {
	text, err := etapas.Marshal(gate.GetOptions().AsMap(), "")
	return strings.TrimSpace(string(text)), err
}
