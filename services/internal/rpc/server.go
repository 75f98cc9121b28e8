package rpc

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	stopGrace = time.Second
	// streamWorkers keep their stacks from call to call. Most calls spend their time waiting for a write.
	streamWorkers = 512
)

// Server is a gRPC server that gives errors their codes, and whose long polls
// and watches do not hold up a stop.
type Server struct {
	*grpc.Server
	interrupt context.CancelFunc
}

// NewServer returns a Server with no services yet.
func NewServer(more ...grpc.ServerOption) *Server {
	stopping, interrupt := context.WithCancel(context.Background())
	call := func(ctx context.Context, handle func(context.Context) error) error {
		ctx, cancel := context.WithCancel(telemetry.FromCaller(ctx))
		defer cancel()
		defer context.AfterFunc(stopping, cancel)()
		err := handle(ctx)
		if err != nil && stopping.Err() != nil {
			return status.Error(codes.Unavailable, "the server is stopping")
		}
		return withCode(err)
	}
	server := grpc.NewServer(append(more,
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.WaitForHandlers(true),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
			err = call(ctx, func(ctx context.Context) error {
				response, err = handler(ctx, request)
				return err
			})
			return response, err
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
			return call(stream.Context(), func(ctx context.Context) error { return handler(service, boundStream{stream, ctx}) })
		}),
	)...)
	return &Server{server, interrupt}
}

// Interrupt has every call that fails from now on tell its caller to try another server.
func (s *Server) Interrupt() { s.interrupt() }

// Close ends the calls that wait, lets the rest answer, and stops.
func (s *Server) Close() {
	s.interrupt()
	defer time.AfterFunc(stopGrace, s.Stop).Stop()
	s.GracefulStop()
}

type boundStream struct {
	grpc.ServerStream
	ctx context.Context //nolint:containedctx // gRPC's way to change a stream's context
}

func (s boundStream) Context() context.Context { return s.ctx }

func withCode(err error) error {
	if _, coded := status.FromError(err); coded {
		return err
	}
	code := codes.Internal
	_, refused := errors.AsType[*loop.RefusedError](err)
	switch {
	case refused:
		code = codes.FailedPrecondition
	case errors.Is(err, loop.ErrNotFound), errors.Is(err, blob.ErrNotFound):
		code = codes.NotFound
	case errors.Is(err, loop.ErrIDTaken):
		code = codes.AlreadyExists
	case errors.Is(err, blob.ErrCorrupt):
		code = codes.DataLoss
	case errors.Is(err, context.Canceled):
		code = codes.Canceled
	case broker.Passing(err):
		code = codes.Unavailable
	}
	return status.Error(code, Text(err.Error()))
}

// Text makes any bytes fit a protobuf string.
func Text(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}
