package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

func written(t *testing.T, folder string) (skill, reference string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), folder)
	if _, err := Write(dir, Choices{Project: folder}); err != nil {
		t.Fatal(err)
	}
	first, _ := os.ReadFile(filepath.Join(dir, "SKILL.md"))
	second, _ := os.ReadFile(filepath.Join(dir, "references", "domain-examples.md"))
	return string(first), string(second)
}

func TestTheSkillIsAValidAgentSkill(t *testing.T) {
	for folder, want := range map[string]string{"my-shop": "my-shop", "2026": "2026", "My_Shop": "agentloop", "店": "agentloop", "a--b": "agentloop"} {
		skill, _ := written(t, folder)
		parts := strings.SplitN(skill, "---\n", 3)
		var front map[string]any
		if err := yaml.Unmarshal([]byte(parts[1]), &front); err != nil || parts[0] != "" {
			t.Fatalf("the front matter does not read: %v", err)
		}
		description, _ := front["description"].(string)
		if front["name"] != want || len(front) != 2 || description == "" || len(description) > 1024 || strings.Count(skill, "\n") >= 500 {
			t.Errorf("in %s, got %v", folder, front)
		}
	}
}

func TestTheSkillAndTheReferenceShowEveryBuiltInAsItRuns(t *testing.T) {
	skill, reference := written(t, "shop")
	for _, name := range builtin.Names() {
		source, _ := builtin.Source(name)
		parsed, err := pipeline.Parse(name, source, pipeline.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(skill, parsed.Spec().GetDescription()) {
			t.Errorf("the skill lacks %s", name)
		}
		for _, stage := range parsed.Spec().GetStages() {
			for _, want := range []string{stage.GetRole(), strings.TrimSpace(stage.GetPrompt()), "Gate `" + stage.GetGates()[0].GetKind()} {
				if !strings.Contains(reference, want) {
					t.Errorf("the reference lacks %q of %s", want, name)
				}
			}
		}
	}
}
