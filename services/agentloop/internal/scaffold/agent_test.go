package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/scaffold"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

const agent = "{cli: claude}"

// added returns the settings after the agent was added to them.
func added(t *testing.T, content string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, scaffold.SettingsFile)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	addErr := scaffold.AddDefaultAgent(dir, agent)
	if loaded, err := settings.Load(dir, func(string) string { return "" }); addErr == nil && (err != nil || loaded.Agents["default"].GetCli() == nil) {
		t.Errorf("%q does not load with the agent: %v", content, err)
	}
	after, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(after), addErr
}

func TestTheAgentIsAddedAndNothingElseChanges(t *testing.T) {
	// What lies between « and » is what is added.
	for _, marked := range []string{
		"«agents:\n  default: @\n»",
		"# only a comment«\nagents:\n  default: @\n»",
		"---\n«agents:\n  default: @\n»",
		"project: shop # ours\n\n# agents:\n#   default: x\n«agents:\n  default: @\n»",
		"  project: shop\n«  agents:\n    default: @\n»",
		"agents: # ours\n«    default: @\n»    # the other\n    other: {command: x}\nlanguage: ja\n",
		"agents:\n«  default: @\n»  # default: x\nlanguage: ja\n",
		"agents:«\n  default: @\n»",
		"\"agents\": {«default: @»}\n",
		"agents: &all {«default: @, »other: {command: x}}\n",
		"{\"project\": \"こんにちは\", \"agents\": {«default: @»}}",
		"{«agents: {default: @}, »\n  \"project\": \"shop\"\n}\n",
		"# 設定です\nproject: みせ\n«agents:\n  default: @\n»",
		"---\n«agents:\n  default: @\n»project: shop\n...\n",
		"«agents:\n  default: @\n»project: shop\n---\n",
		"«agents:\n  default: @\n»environment:\n  setup: |\n    make",
		"project: shop\n«agents:\n  default: @\n»\x1a",
	} {
		start, rest, _ := strings.Cut(marked, "«")
		addition, end, _ := strings.Cut(rest, "»")
		for name, saved := range map[string]struct {
			mark, lineEnd string
			as            encoding.Encoding
		}{
			"plain":     {"", "\n", encoding.Nop},
			"Notepad":   {"\ufeff", "\r\n", encoding.Nop},
			"old Mac":   {"", "\r", encoding.Nop},
			"UTF-16":    {"\ufeff", "\r\n", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
			"Shift_JIS": {"", "\r\n", japanese.ShiftJIS},
		} {
			if !strings.Contains(start+end, "\n") {
				saved.lineEnd = "\n"
			}
			save := func(text string) string {
				text, _ = saved.as.NewEncoder().String(saved.mark + strings.NewReplacer("\n", saved.lineEnd, "@", agent).Replace(text))
				return text
			}
			if got, err := added(t, save(start+end)); err != nil || got != save(start+addition+end) {
				t.Errorf("%s: %q became %q: %v", name, marked, got, err)
			}
		}
	}
}

func TestASpelledOutNullGivesWay(t *testing.T) {
	if got, err := added(t, "agents: null # none yet\n"); got != "agents: {default: {cli: claude}} # none yet\n" {
		t.Errorf("got %q: %v", got, err)
	}
}

func TestAnEditThatWouldChangeMoreIsRefused(t *testing.T) {
	for _, content := range []string{"agents: {default: {command: x}}\n", "prices: &none {}\nagents: *none\n", "agents: &none {}\nprices: *none\n"} {
		if got, err := added(t, content); err == nil || got != content {
			t.Errorf("%q became %q: %v", content, got, err)
		}
	}
}

func TestALinkAndPermissionsAreKept(t *testing.T) {
	dir, shared := t.TempDir(), filepath.Join(t.TempDir(), "shared.yaml")
	if os.WriteFile(shared, nil, 0o600) != nil || os.Symlink(shared, filepath.Join(dir, scaffold.SettingsFile)) != nil {
		t.Fatal("cannot make the link")
	}
	if err := scaffold.AddDefaultAgent(dir, agent); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(shared); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v: %v", info, err)
	}
}
