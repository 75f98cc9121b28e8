package dispatcher

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// claim is what a lease token says.
type claim struct {
	Ref     eventlog.Ref
	Step    uint64
	Attempt int32
	Lease   eventlog.Lease
	Time    time.Duration
}

func (c claim) taskID() string {
	return fmt.Sprintf("%s/%d/%d", c.Ref.ID, c.Step, c.Attempt)
}

func (c claim) sign(key []byte) (string, error) {
	body, err := json.Marshal(c)
	return base64.RawURLEncoding.EncodeToString(append(signature(key, body), body...)), err
}

// leaseOf returns the lease in a request, if the caller is a worker of its namespace.
func (s *Service) leaseOf(ctx context.Context, request interface{ GetToken() string }) (claim, error) {
	held, err := verify(s.config.Key, request.GetToken())
	if err != nil {
		return held, err
	}
	return held, access.Require(ctx, held.Ref.Namespace, tenancy.Worker)
}

func verify(key []byte, token string) (held claim, err error) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) < sha256.Size || !hmac.Equal(raw[:sha256.Size], signature(key, raw[sha256.Size:])) {
		return held, status.Error(codes.PermissionDenied, "no dispatcher signed this lease token")
	}
	err = json.Unmarshal(raw[sha256.Size:], &held)
	return held, err
}

func signature(key, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(body)
	return mac.Sum(nil)
}
