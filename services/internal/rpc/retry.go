package rpc

import (
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// RetryDelay returns how long a refusal asks the caller to wait, or zero.
func RetryDelay(err error) time.Duration {
	if refusal := status.Convert(err); refusal.Code() == codes.ResourceExhausted {
		for _, detail := range refusal.Details() {
			if retry, ok := detail.(*errdetails.RetryInfo); ok {
				return retry.GetRetryDelay().AsDuration()
			}
		}
	}
	return 0
}
