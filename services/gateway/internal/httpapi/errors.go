package httpapi

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	rpccode "google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// problem is the one shape of an error, under the key "error".
type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
}

func errorLine(cause *status.Status) []byte {
	described := problem{Code: rpccode.Code(cause.Code()).String(), Message: cause.Message()}
	for _, detail := range cause.Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok && len(bad.GetFieldViolations()) > 0 {
			described.Field = bad.GetFieldViolations()[0].GetField()
		}
	}
	line, _ := json.Marshal(map[string]problem{"error": described}) // strings always marshal
	return append(line, '\n')
}

func writeError(w http.ResponseWriter, err error) {
	cause := status.Convert(err)
	code := runtime.HTTPStatusFromCode(cause.Code())
	if own, ok := errors.AsType[*runtime.HTTPStatusError](err); ok {
		cause, code = status.Convert(own.Err), own.HTTPStatus
	} else if cause.Code() == codes.FailedPrecondition {
		code = http.StatusConflict
	}
	switch code {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(secondsToWait(cause)))
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(code)
	_, _ = w.Write(errorLine(cause)) // the client has gone
}

func secondsToWait(cause *status.Status) int {
	for _, detail := range cause.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return max(1, int(math.Ceil(retry.GetRetryDelay().AsDuration().Seconds())))
		}
	}
	return 1
}

// refusal is an error for which HTTP has a closer status than gRPC.
func refusal(httpStatus int, code codes.Code, format string, args ...any) error {
	return &runtime.HTTPStatusError{HTTPStatus: httpStatus, Err: status.Errorf(code, format, args...)}
}

func badRequest(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

func noRoute(r *http.Request, httpStatus int) error {
	if httpStatus == http.StatusMethodNotAllowed {
		return refusal(httpStatus, codes.Unimplemented, "%.200q takes no %.20s; /openapi.json lists the routes", r.URL.Path, r.Method)
	}
	return status.Errorf(codes.NotFound, "there is no route %.200q; write a / in a loop's ID or a case's file as %%2F, and see /openapi.json for the routes", r.URL.Path)
}
