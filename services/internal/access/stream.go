package access

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
)

// expiryCheck is how long a stream may outlast its JWT.
const expiryCheck = 10 * time.Second

func (g guard) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	grants, err := g.identify(stream.Context(), info.FullMethod)
	if err != nil {
		return err
	}
	if grants == nil {
		return handler(service, stream)
	}
	ctx, refuse := context.WithCancelCause(context.WithValue(stream.Context(), callerKey{}, grants))
	defer refuse(nil)
	guarded := &guardedStream{ServerStream: stream, guard: g, method: info.FullMethod, ctx: ctx, refuse: refuse, permitted: make(chan struct{})}
	err = handler(service, guarded)
	if refusal := guarded.refusal(); refusal != nil {
		return refusal
	}
	return err
}

// guardedStream takes its namespace from the first message that it receives,
// and sends nothing before that.
type guardedStream struct {
	grpc.ServerStream
	guard     guard
	method    string
	ctx       context.Context //nolint:containedctx // gRPC's way to change a stream's context
	refuse    context.CancelCauseFunc
	permitted chan struct{}
}

func (s *guardedStream) Context() context.Context { return s.ctx }

func (s *guardedStream) RecvMsg(message any) error {
	if err := s.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	if !s.isPermitted() {
		namespace, changed := namespaceOf(message), s.guard.directory.Changed()
		if s.check(namespace) {
			close(s.permitted)
			go s.checkOnChange(namespace, changed)
		}
	}
	return s.refusal()
}

func (s *guardedStream) SendMsg(message any) error {
	if !s.isPermitted() {
		s.refuse(status.Error(codes.PermissionDenied, "the call has named no namespace"))
	}
	if err := s.refusal(); err != nil {
		return err
	}
	return s.ServerStream.SendMsg(message)
}

func (s *guardedStream) isPermitted() bool {
	select {
	case <-s.permitted:
		return true
	default:
		return false
	}
}

func (s *guardedStream) check(namespace string) bool {
	grants, err := s.guard.identify(s.ctx, s.method)
	if err == nil {
		err = permit(grants, s.method, namespace)
	}
	// The caller may hold a newer token by now, and is told to come back with it.
	if s.isPermitted() && status.Convert(err).Message() == issuer.ErrExpired.Error() {
		err = status.Error(codes.Unavailable, issuer.ErrExpired.Error())
	}
	if err != nil {
		s.refuse(err)
	}
	return err == nil
}

func (s *guardedStream) checkOnChange(namespace string, changed <-chan struct{}) {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-changed:
			changed = s.guard.directory.Changed()
			s.check(namespace)
		case <-time.After(expiryCheck):
			s.check(namespace)
		}
	}
}

// refusal returns nil if the stream is live, or ended for another reason.
func (s *guardedStream) refusal() error {
	cause := context.Cause(s.ctx)
	if code := status.Code(cause); code == codes.Unauthenticated || code == codes.PermissionDenied || code == codes.Unavailable {
		return cause
	}
	return nil
}
