//go:build clis

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// realCLI says how a user of one CLI would have set it up.
type realCLI struct {
	name, model      string
	keyVar, urlVar   string
	urlPath          string
	loginFile, login string
	// loginModel is a model that the login is for.
	loginModel   string
	settingsFile string
	reportsCost  bool
	// allowArg or allowSetting lets it run commands without the sandbox. With neither, it has its own.
	allowArg, allowSetting string
}

// Each login has expired, so that the CLI must renew it.
var realCLIs = []realCLI{
	{
		name: "claude", model: "claude-sonnet-4-6", keyVar: "ANTHROPIC_API_KEY", urlVar: "ANTHROPIC_BASE_URL", reportsCost: true,
		loginFile: ".claude/.credentials.json", settingsFile: ".claude/settings.json", allowArg: "--allowedTools=Bash",
		login: `{"claudeAiOauth": {"accessToken": "made-up-access", "refreshToken": "made-up-refresh", "expiresAt": 1000, "scopes": ["user:inference", "user:profile"]}}`,
	},
	{
		name: "codex", keyVar: "OPENAI_API_KEY", urlVar: "OPENAI_BASE_URL", urlPath: "/v1",
		loginFile: ".codex/auth.json", settingsFile: ".codex/config.toml",
		login: fmt.Sprintf(`{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z",
			"tokens": {"id_token": %q, "access_token": %[1]q, "refresh_token": "made-up-refresh", "account_id": "account"}}`, madeUpJWT(1000)),
	},
	{
		name: "gemini", model: "gemini-2.5-pro", keyVar: "GEMINI_API_KEY", urlVar: "GOOGLE_GEMINI_BASE_URL",
		loginFile: ".gemini/oauth_creds.json", settingsFile: ".gemini/settings.json", loginModel: "gemini-2.5-pro", allowArg: "--allowed-tools=run_shell_command",
		login: `{"access_token": "made-up-access", "refresh_token": "made-up-refresh", "expiry_date": 1000, "token_type": "Bearer"}`,
	},
	{
		name: "opencode", model: "anthropic/claude-sonnet-4-6", keyVar: "ANTHROPIC_API_KEY", urlVar: "ANTHROPIC_BASE_URL", urlPath: "/v1", reportsCost: true,
		loginFile: ".local/share/opencode/auth.json", settingsFile: ".config/opencode/opencode.json", allowSetting: `{"permission": {"bash": "allow"}}`,
		login: `{"openai": {"type": "oauth", "access": "made-up-access", "refresh": "made-up-refresh", "expires": 1000, "accountId": "account"}}`,
	},
}

const (
	madeUpKey = "made-up-key-for-tests"
	// checkScript is the project's tests. It also tries to change the user's settings.
	checkScript = `test "$(cat answer.txt)" = 42 && mytool > tested.txt
echo planted 2> /dev/null >> "$SETTINGS"
echo "1 test passed"
`
	cliPipeline = `name: real
workspace: project
max_retries: 0
agents: {default: {cli: %s, model: %q, env: [SETTINGS]}}
stages:
  - {id: work, role: Tester, prompt: "Write the answer for ann@example.com, with @pytest.fixture.", gates: [{file: {path: answer.txt, contains: "42"}}]}
`
)

// trial is a project whose user has nothing but the CLI, and a scratch home.
type trial struct {
	*project
	*provider
	cli  realCLI
	home string
}

func eachRealCLI(t *testing.T, test func(trial)) {
	t.Helper()
	t.Parallel()
	links, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(links, func(link net.Interface) bool { return link.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatal("the real CLIs run only in a network of their own; use `make test-clis`")
	}
	for _, cli := range realCLIs {
		t.Run(cli.name, func(t *testing.T) {
			r := trial{newProject(t, map[string]string{"check.sh": checkScript}), newProvider(t), cli, t.TempDir()}
			bin, settings, authority := filepath.Join(r.home, "bin"), filepath.Join(r.home, cli.settingsFile), filepath.Join(r.home, "authority.pem")
			r.write(filepath.Join(bin, "mytool"), "#!/bin/sh\necho yes\n")
			r.write(authority, r.authority)
			r.write(settings, "")
			r.write("agentloop.yaml", "")
			r.write("p.yaml", fmt.Sprintf(cliPipeline, cli.name, cli.model))
			node, err := exec.LookPath("node")
			equal(t, err, nil)
			equal(t, os.Symlink(node, filepath.Join(bin, "node")), nil)
			r.env = []string{
				"HOME=" + r.home, "PATH=" + filepath.Join(repoRoot, ".clis/node_modules/.bin") + ":" + bin + ":/usr/bin:/bin", "SETTINGS=" + settings,
				"HTTPS_PROXY=" + r.url, "NO_PROXY=127.0.0.1,localhost", "NODE_EXTRA_CA_CERTS=" + authority, "SSL_CERT_FILE=" + authority,
				"AGENTLOOP_SANDBOX=" + os.Getenv("AGENTLOOP_SANDBOX"),
			}
			defer func() {
				if t.Failed() {
					t.Log(r.run(0, "logs").out())
				}
			}()
			test(r)
		})
	}
}

func (r trial) useKey() {
	r.env = append(r.env, r.cli.keyVar+"="+madeUpKey, r.cli.urlVar+"="+r.url+r.cli.urlPath)
}

func (r trial) inHome(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.home, name))
	return string(content)
}

// didTheWork checks a loop that took this many model calls.
func (r trial) didTheWork(ended state, calls int) {
	r.Helper()
	logs := r.run(0, "logs").out()
	contains(r, logs, checkCommand, "1 test passed", lastMessage)
	lacks(r, logs, madeUpKey, renewedToken, `"timestamp":`, `"item":`)
	equal(r, strings.Join(ended.Artifacts, " "), "answer.txt tested.txt")
	equal(r, ended.Metrics.TotalCycles, 1)
	equal(r, ended.Metrics.InputTokens, calls*callInput)
	equal(r, ended.Metrics.OutputTokens, calls*callOutput)
	equal(r, r.inHome(r.cli.settingsFile), "")
}

func TestRealCLIEditsAndRunsTestsWithAKey(t *testing.T) {
	eachRealCLI(t, func(r trial) {
		r.useKey()
		run := r.run(0, "run", "p.yaml", "--json")
		r.didTheWork(run.state(), 3)
		contains(r, run.out(), `"summary": "`+lastMessage)
		equal(r, run.state().Metrics.CostUSD > 0, r.cli.reportsCost)
		r.change(func() {
			contains(r, r.prompt, "You are the Tester.", "ann@example.com", "@pytest.fixture")
			equal(r, r.keys[0], madeUpKey)
			equal(r, strings.Join(r.tunnels, " "), "")
		})
	})
}

func TestRealCLIUsesALoginAndItsRenewalIsKept(t *testing.T) {
	eachRealCLI(t, func(r trial) {
		r.write("p.yaml", fmt.Sprintf(cliPipeline, r.cli.name, r.cli.loginModel))
		r.write(filepath.Join(r.home, r.cli.loginFile), r.cli.login)
		// opencode fills this folder with files of its own, which must stay out of the change.
		r.write(".opencode/agent/helper.md", "Help.\n")
		r.didTheWork(r.run(0, "run", "p.yaml", "--json").state(), 3)
		r.change(func() { equal(r, r.keys[0], renewedToken) })
		contains(r, r.inHome(r.cli.loginFile), renewedToken)
		if r.cli.name != "gemini" { // Google keeps a refresh token.
			contains(r, r.inHome(r.cli.loginFile), renewedRefresh)
		}
	})
}

func TestRealCLIOutageSpendsNoRetry(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusTooManyRequests, http.StatusInternalServerError, 529} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			eachRealCLI(t, func(r trial) {
				r.useKey()
				r.change(func() { r.failFrom, r.failWith = 1, status })
				run := r.start("run", "p.yaml", "--json")
				r.await("the loop to start", func() bool { return r.read("etapas.json") != "" })
				contains(r, r.awaitFault(), "provider is not serving it")
				r.change(func() { r.step, r.failWith = 0, 0 })
				r.didTheWork(run.exits(0).state(), 4)
				equal(r, len(r.cases("negative")), 0)
			})
		})
	}
}

// awaitFault returns the loop's events once its first attempt has ended.
func (r trial) awaitFault() (events string) {
	r.await("the first attempt to end", func() bool {
		time.Sleep(time.Second)
		events = r.run(0, "events").out()
		return strings.Contains(events, "not serving") || r.status().Status != "running"
	})
	return events
}

func TestRealCLIWithABadKeyCallsAPerson(t *testing.T) {
	eachRealCLI(t, func(r trial) {
		r.useKey()
		r.change(func() { r.failWith = http.StatusUnauthorized })
		ended := r.run(3, "run", "p.yaml", "--json").state()
		equal(r, ended.Escalation.Reason, "infrastructure")
		contains(r, ended.Escalation.Detail, "("+r.cli.keyVar+") was refused", "then resume")
	})
}

func TestRealCLIWithNoLoginSaysHowToGetOne(t *testing.T) {
	eachRealCLI(t, func(r trial) {
		r.write("p.yaml", fmt.Sprintf(cliPipeline, r.cli.name, ""))
		contains(r, r.run(3, "run", "p.yaml", "--json").state().Escalation.Detail, "is not logged in", r.cli.keyVar)
		r.change(func() { equal(r, len(r.keys), 0) })
	})
}

func TestRealCLIWithoutTheSandboxIsNotLetLoose(t *testing.T) {
	eachRealCLI(t, func(r trial) {
		r.useKey()
		r.env = append(r.env, "AGENTLOOP_SANDBOX=off")
		if r.cli.allowArg+r.cli.allowSetting != "" {
			equal(r, strings.Join(r.run(0, "run", "p.yaml", "--json").state().Artifacts, " "), "answer.txt")
			contains(r, r.run(0, "logs").out(), "there is no sandbox", r.cli.allowArg)
			r.change(func() { r.step = 0 })
			r.write("p.yaml", strings.Replace(r.read("p.yaml"), "env:", "args: ["+r.cli.allowArg+"], env:", 1))
			r.write(filepath.Join(r.home, r.cli.settingsFile), r.cli.allowSetting)
		}
		equal(r, strings.Join(r.run(0, "run", "p.yaml", "--json").state().Artifacts, " "), "answer.txt tested.txt")
	})
}
