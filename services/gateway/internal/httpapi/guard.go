package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/gateway/internal/overload"
	"github.com/agentloop-dev/agentloop/services/internal/sameorigin"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	maxBody  = 16 << 20
	bodyTime = 2 * time.Minute
)

// guarded refuses what no route should see, and notes the headers to pass on.
func guarded(next http.Handler, backlog *overload.Backlog) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An agent's file must never run as a page of this origin.
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "sandbox")
		w.Header().Set("Cache-Control", "no-store")
		claim := backlog.Claim()
		defer claim.Release()
		err := checkSender(r)
		if err == nil {
			err = checkText(r)
		}
		if err == nil && (r.Method == http.MethodPost || r.Method == http.MethodPut && !isUpload(r)) {
			err = readJSON(w, r, claim)
		}
		if err != nil {
			writeError(w, err)
			return
		}
		headers := metadata.MD{}
		if token := r.Header.Values("Authorization"); token != nil {
			headers.Set("authorization", token...)
		}
		// The connection sends the trace context that it finds.
		ctx := telemetry.WithTraceparent(r.Context(), r.Header.Get(telemetry.Header))
		next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, headersKey{}, headers)))
	})
}

func checkSender(r *http.Request) error {
	if err := sameorigin.Check(r); err != nil {
		return refusal(http.StatusForbidden, codes.PermissionDenied, "%v", err)
	}
	return nil
}

// checkText refuses what gRPC could not carry.
func checkText(r *http.Request) error {
	query, err := url.QueryUnescape(r.URL.RawQuery)
	if err != nil || !utf8.ValidString(query) || !utf8.ValidString(r.URL.Path) {
		return badRequest("the URL is not percent-encoded UTF-8 text")
	}
	if strings.ContainsFunc(strings.Join(r.Header.Values("Authorization"), ""), func(r rune) bool { return r < ' ' || r > '~' }) {
		return refusal(http.StatusUnauthorized, codes.Unauthenticated, "the Authorization header is not plain ASCII; send Bearer TOKEN")
	}
	return nil
}

// readJSON demands a content type that no form can send, even with no body.
func readJSON(w http.ResponseWriter, r *http.Request, claim *overload.Claim) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != jsonType {
		return refusal(http.StatusUnsupportedMediaType, codes.InvalidArgument, "a %s needs Content-Type: application/json; with curl, use --json in place of -d", r.Method)
	}
	if r.URL.RawQuery != "" {
		return badRequest("a %s takes no query; put the fields in its JSON body", r.Method)
	}
	// Not every connection takes a deadline.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	bounded := http.MaxBytesReader(w, r.Body, maxBody)
	body, err := io.ReadAll(claim.Reader(bounded))
	if status.Code(err) == codes.ResourceExhausted {
		// A client that is cut off while it sends may never read the answer.
		_, _ = io.Copy(io.Discard, bounded)
		return err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal(http.StatusRequestEntityTooLarge, codes.InvalidArgument, "the body is over %d MiB; upload large inputs as artifacts", maxBody>>20)
	} else if err != nil {
		return badRequest("reading the body: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}
