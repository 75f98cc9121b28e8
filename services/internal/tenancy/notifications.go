package tenancy

import (
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// The kinds of notice.
const (
	LoopEscalated = "loop.escalated"
	LoopReminded  = "loop.reminded"
	LoopCompleted = "loop.completed"
	LoopFailed    = "loop.failed"
	LoopCancelled = "loop.cancelled"
	TriggerFailed = "trigger.failed"
	SpendCapped   = "spend.capped"
)

var noticeKinds = []string{LoopEscalated, LoopReminded, LoopCompleted, LoopFailed, LoopCancelled, TriggerFailed, SpendCapped}

// Endpoint is an address that is told of a namespace's events.
type Endpoint struct {
	URL    string
	Events []string
	Slack  bool
	// Signers each sign every request. Only Slack's endpoints, whose address is their secret, may have none.
	Signers []*standardwebhooks.Webhook
}

// leastKey is the Standard Webhooks minimum of 24 bytes, in base64.
const leastKey = len("whsec_") + 32

func readEndpoints(mapping yamlfile.Value, known secrets) map[string]*Endpoint {
	all := map[string]*Endpoint{}
	for _, pair := range mapping.Pairs() {
		checkHookName(mapping, pair)
		fields := pair.Value.Fields([]string{"url", "url_secret", "secret", "events", "format"})
		endpoint := &Endpoint{Slack: fields.Get("format").Choice("standard", "slack") == "slack"}
		switch open, hidden := fields.Get("url"), fields.Get("url_secret"); {
		case open.Given() == hidden.Given():
			pair.Value.Problem("a notification needs either a url or a url_secret; give one of the two")
		case open.Given():
			endpoint.URL = open.Word("")
			checkURL(open, endpoint.URL, false)
		default:
			if endpoint.URL = known.named(hidden); endpoint.URL != "" {
				checkURL(hidden, endpoint.URL, false)
			}
		}
		if secret := fields.Get("secret"); secret.Given() || !endpoint.Slack {
			for _, key := range known.all(secret) {
				signer, err := standardwebhooks.NewWebhook(key)
				if key != "" && (err != nil || len(key) < leastKey) {
					secret.Problem("this secret is no signing key; make one with: echo whsec_$(openssl rand -base64 32)")
				}
				endpoint.Signers = append(endpoint.Signers, signer)
			}
		}
		for _, item := range fields.Get("events").Items() {
			endpoint.Events = append(endpoint.Events, item.Choice(noticeKinds...))
		}
		if !fields.Get("events").Given() {
			endpoint.Events = noticeKinds
		}
		all[pair.Key] = endpoint
	}
	return all
}
