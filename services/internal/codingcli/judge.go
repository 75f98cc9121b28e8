package codingcli

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// trouble is an error that the CLI itself reported. What the model or a tool
// says is never one, so a test that prints "429" is no outage.
type trouble struct {
	message string
	// code is the provider's or the CLI's name for it, if it gave one.
	code string
	// status is HTTP's, or zero.
	status     int
	retryAfter time.Duration
}

// passing is the code of an error that the CLI itself would retry.
const passing = "server_error"

type cause int

const (
	unknown cause = iota
	overworked
	noCredit
	noLogin
	noModel
	notServing
)

var (
	overworkedWords = regexp.MustCompile(`(?i)prompt.is.too.long|prompt_too_long|context.?(window|length|overflow)|exceeds the maximum number of tokens|max_(turns|budget|output_tokens)|TurnLimited|OutputLength`)
	noCreditWords   = regexp.MustCompile(`(?i)billing_error|credit.balance|insufficient.(quota|credit|balance)|spend.limit|^quota exceeded\. check your plan|out of credits`)
	usedUpWords     = regexp.MustCompile(`(?i)hit your usage limit|daily quota|exhausted your capacity`)
	noLoginWords    = regexp.MustCompile(`(?i)authentication_(failed|error)|not logged in|unauthorized|api key (not valid|expired|is missing)|(invalid|incorrect) api.key|auth method|manual authorization|ProviderAuthError|(log|sign) ?in again|token refresh failed|could not be refreshed`)
	noModelWords    = regexp.MustCompile(`(?i)model.?not.?found`)
	outageWords     = regexp.MustCompile(`(?i)overloaded|high demand|at capacity|rate.limit|server_error|connection.(failed|refused|error|reset)|ECONN|ENOTFOUND|EAI_AGAIN|fetch failed|timed out|stream disconnected|error sending request|(unable to|cannot) connect|socket|tunnel`)
	statusInWords   = regexp.MustCompile(`(?i)(?:status|API Error):? ([45]\d\d)\b`)
	waitInWords     = regexp.MustCompile(`(?i)(?:try again in|retry in|retry after) ([0-9][0-9.hms]*[hms])`)
)

func (t trouble) cause() cause {
	status, words := t.status, t.message+" "+t.code
	if found := statusInWords.FindStringSubmatch(t.message); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	switch {
	case status == http.StatusPaymentRequired || noCreditWords.MatchString(words) || usedUpWords.MatchString(words) && t.wait() == 0:
		return noCredit
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return notServing
	case status == http.StatusUnauthorized || status == http.StatusForbidden || noLoginWords.MatchString(words):
		return noLogin
	case status == http.StatusNotFound || noModelWords.MatchString(words):
		return noModel
	case overworkedWords.MatchString(words):
		return overworked
	case status == 0 && outageWords.MatchString(words):
		return notServing
	}
	return unknown
}

func (t trouble) wait() time.Duration {
	if found := waitInWords.FindStringSubmatch(t.message); t.retryAfter <= 0 && found != nil {
		t.retryAfter, _ = time.ParseDuration(found[1])
	}
	return max(t.retryAfter, 0)
}

// judge parts the work's failure from the provider's and the set-up's.
func (p *preset) judge(t *transcript, exit sandbox.Exit, loginRenewed bool) (failure string, err error) {
	met := cmp.Or(t.trouble, &trouble{})
	switch {
	case exit.StartError != "":
		return "", outage.Permanent("%s cannot be started (%s); %s, then resume", p.name, exit.StartError, p.install())
	case exit.Code == 0 && t.trouble == nil:
		return "", nil
	case exit.TimedOut && t.trouble == nil && t.answered:
		return "", nil
	case t.trouble == nil && !t.answered:
		// With no model's answer, there is no tool's output among the remarks.
		met.message = strings.Join(t.remarks, " ")
	}
	said := cmp.Or(strings.TrimRight(shorten(met.message), ". "), fmt.Sprintf("it exited with status %d", exit.Code))
	switch cause := met.cause(); {
	case cause == noCredit:
		return "", outage.Permanent("%s's account has no credit or quota left: %s; add some or wait for it, then resume", p.name, said)
	case cause == noLogin && loginRenewed:
		return "", &outage.Error{Cause: fmt.Sprintf("%s's login was renewed by another run meanwhile: %s", p.name, said)}
	case cause == noLogin && p.login() == "":
		return "", outage.Permanent("%s is not logged in: %s; %s, then resume", p.name, said, p.signIn)
	case cause == noLogin:
		return "", outage.Permanent("%s's key or login (%s) was refused: %s; %s, then resume", p.name, p.login(), said, p.signIn)
	case cause == noModel:
		return "", outage.Permanent("%s cannot find its model: %s; check the agent's model, the server's address, and that you are logged in to that provider", p.name, said)
	case cause == notServing:
		return "", &outage.Error{Cause: fmt.Sprintf("%s's provider is not serving it: %s", p.name, said), RetryAfter: met.wait()}
	case t.answered || cause == overworked:
		return fmt.Sprintf("%s failed: %s", p.name, said), nil
	case exit.TimedOut:
		return "", &outage.Error{Cause: p.name + " had no answer from its model within the stage's timeout"}
	case exit.Code == sandbox.ExitTryAgain || exit.Code == killed:
		return "", &outage.Error{Cause: fmt.Sprintf("%s ended before its model answered: %s", p.name, said)}
	}
	return "", outage.Permanent("%s ended before its model answered: %s; check the agent's args and %[1]s's own settings, or upgrade it: `npm install -g %[3]s`",
		p.name, said, p.npmPackage)
}

// killed is the status after SIGKILL, as when memory runs out.
const killed = 137
