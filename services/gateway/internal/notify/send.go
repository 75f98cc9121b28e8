package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	answerTime  = 15 * time.Second
	longestWait = time.Hour
)

var errGone = errors.New("it answered 410 Gone")

// A redirect would lead to an address that the operator did not list.
var client = &http.Client{Timeout: answerTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

type sender struct {
	tenants         *tenancy.Directory
	namespace, name string
}

// handle reads the endpoint anew, so that a corrected address or key serves the notices that wait.
func (s sender) handle(ctx context.Context, message jetstream.Msg, about *jetstream.MsgMetadata) time.Duration {
	namespace, id := s.tenants.Namespace(s.namespace), message.Headers().Get(jetstream.MsgIDHeader)
	if namespace == nil || namespace.Endpoints[s.name] == nil {
		return time.Second
	}
	asked, err := send(ctx, namespace.Endpoints[s.name], id, message.Data())
	attrs := []any{"namespace", s.namespace, "notification", s.name, "webhook_id", id, "try", about.NumDelivered, "error", err}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return time.Second
	case errors.Is(err, errGone) || time.Since(about.Timestamp) > triedFor:
		slog.ErrorContext(ctx, "a notification was given up", attrs...)
		return 0
	}
	wait := min(max(asked, time.Second<<min(about.NumDelivered-1, 12)), longestWait)
	slog.WarnContext(ctx, "a notification will be sent again", append(attrs, "in", wait.String())...)
	return wait + rand.N(wait/5) //nolint:gosec // jitter
}

// send returns how long the endpoint asked to be left alone. No error holds its address, which may be a secret.
func send(ctx context.Context, endpoint *tenancy.Endpoint, id string, body []byte) (asked time.Duration, err error) {
	if endpoint.Slack {
		var notice Notice
		if err := json.Unmarshal(body, &notice); err != nil {
			return 0, err
		}
		if body, err = json.Marshal(notice.slack()); err != nil {
			return 0, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.URL, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("its address is not usable")
	}
	now, signatures := time.Now(), make([]string, len(endpoint.Signers))
	for i, signer := range endpoint.Signers {
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return 0, err
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "agentloop")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if len(signatures) > 0 {
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	response, err := client.Do(request)
	if withAddress, is := errors.AsType[*url.Error](err); is {
		return 0, withAddress.Err
	} else if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection serves again
	switch seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 24); {
	case response.StatusCode/100 == 2:
		return 0, nil
	case response.StatusCode == http.StatusGone:
		return 0, errGone
	default:
		return time.Duration(seconds) * time.Second, fmt.Errorf("it answered %d", response.StatusCode)
	}
}
