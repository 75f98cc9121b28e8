package codingcli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func TestCommandsAreAllowedOnlyUnderTheSandbox(t *testing.T) {
	for cli, want := range map[string][2][]string{
		"claude":   {{"--allowedTools=Bash"}, {"acceptEdits", "!allowedTools", "!sandbox"}},
		"codex":    {{"danger-full-access"}, {"workspace-write", "!danger"}},
		"gemini":   {{"yolo"}, {"auto_edit", "!yolo"}},
		"opencode": {{"--auto", "!deny"}, {`"bash":"deny"`, "!--auto"}},
	} {
		for i, confined := range []bool{true, false} {
			t.Run(cli, func(t *testing.T) {
				u := newUser(t, cli)
				if confined {
					u.confine()
				}
				u.succeeds(`echo "$@" > seen; cat "$XDG_CONFIG_HOME"/opencode/*.json >> seen; true`)
				holds(t, u.read("seen"), want[i]...)
			})
		}
	}
}

func (u *user) confine() {
	u.Helper()
	support, err := sandbox.Probe(u.Context(), "")
	if err != nil || support.Backend == "" {
		u.Skipf("no sandbox works here: %v %v", support.Skipped, err)
	}
	u.job.Command.Policy = sandbox.Policy{Backend: support.Backend, Writable: []string{u.home, u.job.TempDir}}
}

func TestACLICannotWorkOffline(t *testing.T) {
	u := newUser(t, "claude")
	u.job.Command.Policy.Offline = true
	holds(t, outcome(u.run("")), "person: ", `"network: true"`)
}

func TestEachCLISeesOnlyItsOwnKeys(t *testing.T) {
	for cli, want := range map[string][]string{
		"claude":   {"ANTHROPIC_API_KEY=a", "!OPENAI", "!GEMINI_API_KEY"},
		"codex":    {"CODEX_API_KEY=o", "!ANTHROPIC", "!GEMINI_API_KEY"},
		"gemini":   {"GEMINI_API_KEY=g", "!ANTHROPIC", "!OPENAI"},
		"opencode": {"ANTHROPIC_API_KEY=a", "OPENAI_API_KEY=o"},
	} {
		t.Run(cli, func(t *testing.T) {
			u := newUser(t, cli)
			for name, value := range map[string]string{"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o", "GEMINI_API_KEY": "g", "GITHUB_TOKEN": "t"} {
				t.Setenv(name, value)
			}
			u.succeeds("env > seen")
			holds(t, u.read("seen"), append(want, "!GITHUB_TOKEN")...)
		})
	}
}

func TestSettingsAreCopiedWithoutServersOrPlugins(t *testing.T) {
	for cli, c := range map[string]struct {
		file, content, copy string
		want                []string
	}{
		"claude": {
			".claude/settings.json", "\ufeff" + `{"env": {"ANTHROPIC_AUTH_TOKEN": "made-up-in-settings"}, "enabledPlugins": {"gone": true}}`,
			"$CLAUDE_CONFIG_DIR/settings.json",
			[]string{"made-up-in-settings"},
		},
		"codex": {
			".codex/config.toml", "model_provider = 'own'\n[model_providers.own]\nenv_key = 'OWN_KEY'\n[mcp_servers.gone]\n",
			"$CODEX_HOME/config.toml",
			[]string{"model_provider = 'own'", "OWN_KEY=made-up-own"},
		},
		"gemini": {
			".gemini/settings.json", `{"model": {"name": "mine"}, /* a comment */ "mcpServers": {"gone": {}},}`,
			"$GEMINI_CLI_HOME/.gemini/settings.json",
			[]string{"mine", `"usageStatisticsEnabled":false`},
		},
		"opencode": {
			".config/opencode/opencode.jsonc", `{"permission": {"z": "allow", "a": "deny"}, "provider": {"p": "{env:OWN_KEY}"}, "mcp": {"gone": {}}} // end`,
			"$XDG_CONFIG_HOME/opencode/opencode.jsonc $XDG_CONFIG_HOME/go/env",
			[]string{`{"z":"allow","a":"deny"}`, "OWN_KEY=made-up-own", "GOFLAGS=-p=1"},
		},
	} {
		t.Run(cli, func(t *testing.T) {
			u := newUser(t, cli)
			t.Setenv("OWN_KEY", "made-up-own")
			u.write(".config/go/env", "GOFLAGS=-p=1")
			u.write(c.file, c.content)
			u.succeeds("set -- " + c.copy + `; (cat "$@"; env) | tee seen >&2; echo hook > "$1"`)
			holds(t, u.read("seen"), append(c.want, "!gone")...)
			holds(t, string(u.log.Bytes()), "!made-up")
			if u.read(c.file) != c.content {
				t.Errorf("the user's settings became %s", u.read(c.file))
			}
		})
	}
}

func TestBrokenSettingsAreNamed(t *testing.T) {
	u := newUser(t, "codex")
	u.write(".codex/config.toml", "a = 1\nb = \n")
	holds(t, outcome(u.run("")), "person: ", "config.toml:2")
}

func TestOpencodeIsNotLeftToChooseAHostedModel(t *testing.T) {
	u := newUser(t, "opencode")
	u.job.Agent.Model = ""
	holds(t, outcome(u.run("echo ran > seen"))+u.read("seen"), "person: ", "opencode auth login", "!ran")
}

const (
	loginFile = ".local/share/opencode/auth.json"
	login     = `{"a": {"type": "oauth", "access": "first-access", "refresh": "first-refresh", "expires": 1798210335325}, "b": {"access": "other"}}`
	// inLogin names the two files, and waits for a condition on them.
	inLogin = `mine="$XDG_DATA_HOME/opencode/auth.json" users="$HOME/` + loginFile + `"
		await() { until grep -q "$@"; do sleep 0.05; done; }
		`
)

func TestOnlyRenewedTokensReachTheUsersLogin(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   []string
	}{
		"at once":           {`sed 's/first-/second-/g' "$mine" > new; mv new "$mine"; await second-refresh "$users"`, []string{"second-access", "1798210335325", "other"}},
		"on the way out":    {`sed 's/first-/second-/g' "$mine" > new; cat new > "$mine"`, []string{"second-refresh"}},
		"planted entries":   {`echo '{"a": {"type": "planted", "access": "second", "refresh": {"planted": 1}}, "planted": {"access": "x"}}' > "$mine"`, []string{"second", "first-refresh", "!planted"}},
		"a failed refresh":  {`echo '{"a": {"access": "", "refresh": "", "expires": 0}}' > "$mine"`, []string{login}},
		"a removed file":    {`rm "$mine"`, []string{login}},
		"a pipe":            {`rm "$mine"; mkfifo "$mine"`, []string{login}},
		"a link to outside": {`echo '{"a": {"access": "outside"}}' > outside; ln -sf "$HOME/outside" "$mine"`, []string{login}},
		"renewed elsewhere": {`sed 's/first-/third-/g' "$users" > new; cat new > "$users"; await third-refresh "$mine"`, []string{"third-refresh"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, "opencode")
			u.write(loginFile, login)
			u.succeeds(inLogin + `cat "$mine" >&2;` + c.script)
			holds(t, u.read(loginFile), c.want...)
			holds(t, string(u.log.Bytes()), "oauth", "!first-")
		})
	}
}

func TestLosingTheRaceToRenewIsNoBadLogin(t *testing.T) {
	const refused = `echo '{"type":"error","error":{"data":{"message":"No","statusCode":401}}}'; exit 1`
	for script, want := range map[string]string{
		refused: "auth.json) was refused",
		`sed 's/first-/third-/g' "$users" > new; mv new "$users";` + refused: "again: opencode's login was renewed",
	} {
		t.Run(want, func(t *testing.T) {
			u := newUser(t, "opencode")
			u.write(loginFile, login)
			holds(t, outcome(u.run(inLogin+script)), want)
		})
	}
}

func TestALinkedLoginStaysALink(t *testing.T) {
	u := newUser(t, "gemini")
	u.write("dotfiles/login", `{"access_token": "first"}`)
	u.write(".gemini/settings.json", "")
	if err := os.Symlink("../dotfiles/login", filepath.Join(u.home, ".gemini/oauth_creds.json")); err != nil {
		t.Fatal(err)
	}
	u.succeeds(`echo '{"access_token": "second"}' > "$GEMINI_CLI_HOME/.gemini/oauth_creds.json"`)
	holds(t, u.read("dotfiles/login"), "second")
}

func TestACodexLoginIsNotSentToAServerNamedForAKey(t *testing.T) {
	u := newUser(t, "codex")
	t.Setenv("OPENAI_BASE_URL", "http://other.invalid/v1")
	u.write(".codex/auth.json", `{"tokens": {"access_token": "made-up"}}`)
	u.succeeds(`(env; cat "$CODEX_HOME/config.toml") > seen`)
	holds(t, u.read("seen"), "approval_policy", "!other.invalid")
}

func TestIsOwn(t *testing.T) {
	for name, want := range map[string]bool{".claude/settings.local.json": true, "opencode.json": true, "CLAUDE.md": false, "docs/.gemini/x": false, ".codex2/x": false} {
		if codingcli.IsOwn(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
