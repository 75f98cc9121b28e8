package codingcli_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
)

func TestARunIsReadAndShown(t *testing.T) {
	for cli, want := range map[string]*eventsv1.Usage{
		"claude":   {InputTokens: 300, OutputTokens: 40, CacheReadTokens: 80, CacheWriteTokens: 20, CostUsd: 0.25},
		"codex":    {InputTokens: 300, OutputTokens: 40, CacheReadTokens: 80, CacheWriteTokens: 20},
		"gemini":   {InputTokens: 300, OutputTokens: 40, CacheReadTokens: 80},
		"opencode": {InputTokens: 300, OutputTokens: 40, CacheReadTokens: 80, CacheWriteTokens: 20, CostUsd: 0.25},
	} {
		t.Run(cli, func(t *testing.T) {
			u := newUser(t, cli)
			u.job.Agent.Args = []string{"--more", "a b"}
			result := u.succeeds(`cat > prompt; printf '[%s]' "$@" > args; echo 'a remark' >&2; printf %s "$(cat "$SAMPLE")"`)
			if result.Summary != "All done." || !proto.Equal(result.Usage, want) {
				t.Errorf("got %q and %v", result.Summary, result.Usage)
			}
			holds(t, u.read("prompt")+u.read("args"), "The prompt.[", "[--model][some-model][--more][a b]")
			holds(t, string(u.log.Bytes()), " make test\n  API Error: 429 rate limit test passed\n", "All done.\n", "a remark", `!"type"`, "!All done.\nAll done.")
		})
	}
}

func TestAGuessedCostIsNoCost(t *testing.T) {
	usage := newUser(t, "claude").succeeds(`sed 's/"list"/"unknown"/' "$SAMPLE"`).Usage
	if usage.GetCostUsd() != 0 || usage.GetInputTokens() != 300 {
		t.Errorf("got %v", usage)
	}
}

func TestHugeAndOddLinesCostNothingElse(t *testing.T) {
	u := newUser(t, "codex")
	u.job.Secrets = []string{"c0rrect-horse-battery"}
	output := strings.Repeat("x", 290) + u.job.Secrets[0] + strings.Repeat(`\nline`, 1000) + `\nlast`
	result := u.succeeds(`head -c 17000000 /dev/zero; echo; echo '{"type":5}'; echo '{half'
		printf '%s\n' '{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"` + output + `"}}'; cat "$SAMPLE"`)
	holds(t, result.Summary+string(u.log.Bytes()), "All done.", "{half", "x[secret]", "!c0rrect", "[... 982 lines ...]", "last")
}

func TestOutagesAreToldFromFailedWork(t *testing.T) {
	claude := func(code, status, text string) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":%q}]},"error":%q}
{"type":"result","subtype":"success","is_error":true,"api_error_status":%s,"result":%[1]q}`, text, code, status)
	}
	codex := func(text string) string { return fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, text) }
	gemini := func(text string) string {
		return fmt.Sprintf(`{"type":"result","status":"error","error":{"type":"Error","message":"[API Error: %s]"}}`, text)
	}
	opencode := func(data string) string {
		return `{"type":"error","error":{"name":"APIError","data":{"message":"No",` + data + `}}}`
	}
	limit := fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}`+"\n", time.Now().Add(5*time.Hour).Unix())
	for _, c := range []struct {
		cli, output string
		exit        int
		want        string
	}{
		{"claude", claude("rate_limit", "429", "API Error: Request rejected (429)"), 1, "again: claude's provider is not serving it"},
		{"claude", claude("server_error", "529", "API Error: 529"), 0, "again: "},
		{"claude", claude("server_error", "null", "API Error: Connection refused"), 1, "again: "},
		{"claude", limit + claude("rate_limit", "429", "You've hit your usage limit"), 1, "again after 5h: "},
		{"claude", claude("authentication_failed", "null", "Not logged in · Please run /login"), 1, "person: claude is not logged in"},
		{"claude", claude("billing_error", "400", "Credit balance is too low"), 1, "person: claude's account has no credit"},
		{"claude", claude("model_not_found", "404", "There's an issue with the selected model"), 1, "person: claude cannot find its model"},
		{"claude", claude("invalid_request", "400", "Prompt is too long"), 1, "failed: claude failed: Prompt is too long"},
		{"claude", `{"type":"result","subtype":"error_max_turns","is_error":true}`, 1, "failed: claude failed: error_max_turns"},
		{"claude", "error: unknown option '--nope'", 1, "person: claude ended before its model answered: error: unknown option"},
		{"claude", "", 137, "again: "},
		{"codex", codex("exceeded retry limit, last status: 429 Too Many Requests"), 1, "again: "},
		{"codex", codex("Rate limit reached. Please try again in 1m30s."), 1, "again after 1m30s: "},
		{"codex", codex("We’re currently experiencing high demand, which may cause temporary errors."), 1, "again: "},
		{"codex", `{"type":"error","message":"Reconnecting... 5/5"}` + "\n" + codex("workspace routing discovery failed"), 1, "again: "},
		{"codex", codex("unexpected status 401 Unauthorized: No"), 1, "person: codex is not logged in"},
		{"codex", codex("Quota exceeded. Check your plan and billing details."), 1, "person: codex's account has no credit"},
		{"codex", codex("You’ve hit your usage limit. Try again at 5:23 PM."), 1, "person: codex's account has no credit or quota left"},
		{"codex", codex("Codex ran out of room in the model's context window."), 1, "failed: "},
		{"gemini", gemini("You exceeded your current quota, please check your plan and billing details. Please retry in 12s."), 173, "again after 12s: "},
		{"gemini", gemini("No"), 17, "again: "},
		{"gemini", gemini("exception TypeError: fetch failed sending request"), 1, "again: "},
		{"gemini", gemini("API key not valid. Please pass a valid API key."), 144, "person: gemini is not logged in"},
		{"gemini", "Please set an Auth method in your settings.json", 41, "person: gemini is not logged in"},
		{"opencode", opencode(`"statusCode":429,"responseHeaders":{"retry-after":"7"}`), 1, "again after 7s: "},
		{"opencode", opencode(`"isRetryable":true`), 1, "again: "},
		{"opencode", opencode(`"statusCode":429,"responseHeaders":{"retry-after":"7"},"responseBody":"insufficient_quota"`), 1, "person: opencode's account has no credit"},
		{"opencode", `ref=err_1 error="ProviderModelNotFoundError: Model not found: a/b"` + "\n" + opencode(`"message":"Check server logs"`), 1, "person: opencode cannot find its model"},
	} {
		t.Run(c.cli, func(t *testing.T) {
			u := newUser(t, c.cli)
			u.write("output", c.output)
			if got := outcome(u.run(fmt.Sprintf("cat output; exit %d", c.exit))); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s\ngot %q, want %q", c.output, got, c.want)
			}
		})
	}
}

func outcome(result codingcli.Result, err error) string {
	switch met, ok := errors.AsType[*outage.Error](err); {
	case !ok:
		return fmt.Sprint("failed: ", result.Failure, err)
	case met.Permanent:
		return "person: " + met.Cause
	case met.RetryAfter > time.Hour:
		return fmt.Sprintf("again after %.0fh: %s", met.RetryAfter.Hours(), met.Cause)
	case met.RetryAfter > 0:
		return fmt.Sprintf("again after %s: %s", met.RetryAfter, met.Cause)
	default:
		return "again: " + met.Cause
	}
}

func TestWhatAToolPrintsIsNeverAnOutage(t *testing.T) {
	for _, cli := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(cli, func(t *testing.T) {
			holds(t, outcome(newUser(t, cli).run(`sed '$d' "$SAMPLE"; exit 1`)), "failed: "+cli+" failed: it exited with status 1")
		})
	}
}

func TestATimeOutIsTheWorksUnlessTheProviderWasFailing(t *testing.T) {
	for lines, want := range map[string]string{"3,5p": "failed: ", "3,5p;2h;$x;$p": "again: claude's provider", "1p": "again: claude had no answer"} {
		t.Run(lines, func(t *testing.T) {
			u := newUser(t, "claude")
			u.job.Command.Timeout = 2 * time.Second
			result, err := u.run(`sed -n '` + lines + `' "$SAMPLE"; sleep 600`)
			if holds(t, outcome(result, err), want); lines != "1p" && result.Usage.GetInputTokens() != 150 {
				t.Errorf("got the usage %v", result.Usage)
			}
		})
	}
}

func TestCodexTokensAreCountedAfterAFailure(t *testing.T) {
	result, err := newUser(t, "codex").run(`mkdir -p "$CODEX_HOME/sessions/1/2/3"; cd "$CODEX_HOME/sessions/1/2/3"; mkfifo pipe.jsonl ../pipe
		printf '{"payload":{"info":{"total_token_usage":{"input_tokens":%d}}}}\n{}\n' 150 300 > a.jsonl; exit 75`)
	if err == nil || result.Usage.GetInputTokens() != 300 {
		t.Errorf("got %v and %v", result.Usage, err)
	}
}

func TestAMissingProgramSaysHowToInstallIt(t *testing.T) {
	holds(t, outcome(codingcli.Run(t.Context(), newUser(t, "codex").job)), "person: codex cannot be started", "npm install -g @openai/codex")
}
