package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sameorigin"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	patience = time.Minute
	maxBody  = 2 << 20
)

// request is what a page asks.
type request struct {
	url.Values
	namespace string
	blobs     *blob.Store
	body      io.Reader
}

// number returns a whole number from the query, or zero.
func (r request) number(name string) int {
	n, _ := strconv.ParseInt(r.Get(name), 10, 32) // the zero leads to the start, or to "not found"
	return max(0, int(n))
}

// answerer returns a value to send as JSON, or a download.
type answerer func(context.Context, request) (any, error)

type download func(context.Context, io.Writer) error

func (c *console) handler(answer answerer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := c.check(r); err != nil {
			writeError(w, err)
			return
		}
		ctx := r.Context()
		if token := r.Header.Get("Authorization"); token != "" && c.Owner == nil {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", token)
		}
		asked := request{Values: r.URL.Query(), body: http.MaxBytesReader(w, r.Body, maxBody)}
		asked.namespace = cmp.Or(asked.Get("namespace"), tenancy.Default)
		asked.blobs = rpc.Blobs(c.Conn, asked.namespace)
		if r.Method == http.MethodPost {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(patience)) // not every connection takes one
		}
		bounded, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		value, err := answer(bounded, asked)
		switch send, raw := value.(download); {
		case err != nil:
			writeError(w, err)
		case raw:
			w.Header().Set("Content-Type", "application/octet-stream")
			if send(ctx, w) != nil {
				// Only a broken connection tells the page that its file is short.
				panic(http.ErrAbortHandler)
			}
		default:
			writeJSON(w, http.StatusOK, value)
		}
	})
}

func (c *console) check(r *http.Request) error {
	if err := sameorigin.Check(r); err != nil {
		return status.Error(codes.PermissionDenied, err.Error())
	}
	if query, err := url.QueryUnescape(r.URL.RawQuery); err != nil || !utf8.ValidString(query) {
		return invalid("the URL is not percent-encoded UTF-8 text")
	}
	if strings.ContainsFunc(r.Header.Get("Authorization"), func(r rune) bool { return r < ' ' || r > '~' }) {
		return status.Error(codes.Unauthenticated, "a token is plain ASCII; give only the one word that `agentloop token` printed")
	}
	// No form can send this type.
	if r.Method == http.MethodPost && r.Header.Get("Content-Type") != "application/json" {
		return invalid("a POST needs Content-Type: application/json")
	}
	return c.admit(r)
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

func writeError(w http.ResponseWriter, err error) {
	cause := status.Convert(err)
	if wrapped, ok := errors.AsType[interface {
		error
		GRPCStatus() *status.Status
	}](err); ok {
		cause = wrapped.GRPCStatus()
	}
	writeJSON(w, runtime.HTTPStatusFromCode(cause.Code()), map[string]string{"error": cause.Message()})
}

func writeJSON(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // the page has gone
}

// clip keeps a long text from weighing on a page.
func clip(text string, characters int) string {
	for i := range text {
		if characters--; characters < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
