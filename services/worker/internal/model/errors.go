package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentloop-dev/agentloop/services/internal/outage"
)

const maxMessageBytes = 500

// apiError is a server's refusal to answer, as a status or as an event.
type apiError struct {
	// status is zero for an event that gives no clue to it.
	status     int
	retryAfter time.Duration
	// codes holds every type and code that the server gave.
	codes, message string
}

func (e *apiError) Error() string { return e.message }

// statuses gives an error in mid-stream the status that it would have had before.
var statuses = map[string]int{
	"invalid_request_error": 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403,
	"not_found_error": 404, "request_too_large": 413, "rate_limit_error": 429, "rate_limit_exceeded": 429,
}

func newAPIError(status int, header http.Header, body string) *apiError {
	e := &apiError{status: status, retryAfter: retryAfter(header)}
	for _, path := range []string{"error.details.error_code", "error.code", "error.type", "code", "type"} {
		code := gjson.Get(body, path)
		e.codes += " " + code.String()
		if number := int(code.Int()); number >= 400 && number < 600 {
			e.status = cmp.Or(e.status, number)
		}
		e.status = cmp.Or(e.status, statuses[code.Str])
	}
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail"} {
		e.message = cmp.Or(e.message, gjson.Get(body, path).Str)
	}
	e.message = strings.Join(strings.Fields(cmp.Or(e.message, body)), " ")
	return e
}

func retryAfter(header http.Header) time.Duration {
	const longest = 24 * time.Hour
	for _, field := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(header.Get(field.name), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(field.unit), float64(longest)))
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(at), 0), longest)
	}
	return 0
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func (e *apiError) isAboutRequest() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
}

func (e *apiError) isRefusal() bool {
	return mentions(e.codes, "content_filter", "content_policy", "invalid_prompt", "cyber_policy", "bio_policy")
}

func (e *apiError) isContextFull() bool {
	if e.status == http.StatusTooManyRequests {
		return mentions(e.message, "request too large") // It is over the whole allowance of a minute: waiting won't help.
	}
	return e.status == http.StatusRequestEntityTooLarge || mentions(e.codes, "context_length", "context_size", "prompt_too_long") ||
		mentions(e.message, "prompt is too long", "context length", "context window", "context size", "context limit", "maximum model length")
}

// isOutOfCredit trusts only the codes of a 429, whose words often mention billing when waiting would do.
func (e *apiError) isOutOfCredit() bool {
	return e.status == http.StatusPaymentRequired ||
		mentions(e.codes, "insufficient_quota", "credit_balance", "spend_limit", "usage_limit", "billing_error", "billing_required", "billing_hard_limit") ||
		e.isAboutRequest() && mentions(e.message, "credit balance", "usage limit", "spend limit")
}

func (e *apiError) rejectsTools() bool {
	return mentions(e.message, "--enable-auto-tool-choice", "--jinja") || e.status < http.StatusInternalServerError &&
		mentions(e.message, "tools", "tool use", "tool call", "tool_choice", "function calling") &&
		mentions(e.message, "support", "not enabled", "not allowed", "not permitted", "unknown", "unrecognized")
}

func (e *apiError) passes() bool {
	return e.status == 0 || e.status >= http.StatusInternalServerError ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, e.status)
}

func (e endpoint) classify(rejected *apiError, offeredTools bool) error {
	said := e.quote(rejected)
	switch {
	case rejected.isOutOfCredit():
		return outage.Permanent("the account at %s is out of credit or over its spend limit (%s); add credit or raise the limit, then resume", e.address(), said)
	case rejected.status == http.StatusUnauthorized && e.key == "":
		return outage.Permanent("%s wants an API key (%s); export %s, then resume", e.address(), said, e.keyVariable)
	case rejected.status == http.StatusUnauthorized:
		return outage.Permanent("%s refused the API key in %s (%s); export a valid key, then resume", e.address(), e.keyVariable, said)
	case rejected.status == http.StatusForbidden:
		return outage.Permanent("%s denied access to %s (%s); check what the API key in %s may do, then resume", e.address(), e.model, said, e.keyVariable)
	case rejected.isContextFull():
		return fmt.Errorf("%w (%s)", ErrContextFull, said)
	case offeredTools && !e.official && rejected.status != http.StatusTooManyRequests && rejected.rejectsTools():
		return fmt.Errorf("%w (%s)", ErrNoTools, said)
	case mentions(rejected.codes, "model_not_found") || rejected.status == http.StatusNotFound && mentions(rejected.message, "model"):
		return outage.Permanent("%s does not have the model %q (%s); correct the agent's model, or install it on that server", e.address(), e.model, said)
	case rejected.passes():
		trouble := "is failing or overloaded"
		if rejected.status == http.StatusTooManyRequests {
			trouble = "is limiting the rate of requests"
		}
		return &outage.Error{Cause: fmt.Sprintf("%s %s (%s)", e.address(), trouble, said), RetryAfter: rejected.retryAfter}
	case rejected.status == http.StatusNotFound || rejected.status == http.StatusMethodNotAllowed:
		return outage.Permanent("%s does not serve the %s API (%s); check the agent's base_url and model", e.address(), e.provider, said)
	default:
		return outage.Permanent("%s rejected the request for %s (%s); check the agent's settings", e.address(), e.model, said)
	}
}

func (e endpoint) quote(rejected *apiError) string {
	said := cmp.Or(rejected.message, "no reason was given")
	if len(e.key) >= 8 { // A shorter one is a placeholder, and may be an ordinary word.
		said = strings.ReplaceAll(said, e.key, "[key]")
	}
	if len(said) > maxMessageBytes {
		said = strings.ToValidUTF8(said[:maxMessageBytes], "") + "…"
	}
	if rejected.status == 0 {
		return said
	}
	return fmt.Sprintf("%d: %s", rejected.status, said)
}

// unreachable classifies an error that is not the server's own word.
func (e endpoint) unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // Its text holds the whole URL.
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return outage.Permanent("%s is not trusted (%v); name its authority's certificate in SSL_CERT_FILE", e.address(), err)
	case errors.Is(err, errWebPage) || errors.Is(err, http.ErrSchemeMismatch):
		return outage.Permanent("%s does not serve the %s API (%v); check the agent's base_url", e.address(), e.provider, err)
	default:
		return &outage.Error{Cause: fmt.Sprintf("%s gave no whole answer (%v); check that it is up and can be reached", e.address(), err)}
	}
}
