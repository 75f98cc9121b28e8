package rpc

import (
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// BadField refuses a request. It names the field in the message, and again in
// the status's details for programs.
func BadField(field, format string, args ...any) error {
	cause := Text(fmt.Sprintf(format, args...))
	violation := &errdetails.BadRequest_FieldViolation{Field: field, Description: cause}
	detailed, err := status.New(codes.InvalidArgument, field+": "+cause).
		WithDetails(&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}})
	if err != nil {
		return err
	}
	return detailed.Err()
}
