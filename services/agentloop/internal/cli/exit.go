package cli

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Scripts rely on these exit statuses.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitNeedsPerson = 3
	exitUnreachable = 4
	// exitSignalled is added to the signal's number, as a shell does.
	exitSignalled = 128
)

// exitError ends the command with a status, and with a message if cause is set.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func unreachable(err error) error {
	return &exitError{exitUnreachable, err}
}

// outcome returns how a command ends whose loops have these statuses.
func outcome(statuses ...eventsv1.Status) (err error) {
	for _, status := range statuses {
		switch status {
		case eventsv1.Status_STATUS_COMPLETED:
		case eventsv1.Status_STATUS_ESCALATED:
			return &exitError{code: exitNeedsPerson}
		default:
			err = &exitError{code: exitFailed}
		}
	}
	return err
}

// explain returns an error's exit status and message. An error that is not the
// engine's is about what the user gave.
func explain(err error) (code int, message string) {
	if err == nil {
		return 0, ""
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code, err.Error()
	}
	var remote interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &remote) {
		return exitBadInput, err.Error()
	}
	answer := remote.GRPCStatus()
	message = strings.Replace(err.Error(), answer.Err().Error(), answer.Message(), 1)
	switch answer.Code() {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition:
		return exitBadInput, message
	default:
		return exitUnreachable, message
	}
}
