package httpapi

import (
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// relay is the connection as the routes use it.
type relay struct{ Config }

func (r relay) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	// The connection may repeat a call, which must not start a second loop.
	if submit, ok := request.(*servicev1.SubmitRequest); ok && submit.GetId() == "" {
		submit.Id = r.NewID()
	}
	return r.Conn.Invoke(asCaller(ctx), method, request, response, options...)
}

func (r relay) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := r.Conn.NewStream(asCaller(ctx), desc, method, options...)
	return promptStream{stream}, err
}

type headersKey struct{}

// asCaller passes on the headers that guarded chose, and no others.
func asCaller(ctx context.Context) context.Context {
	headers, _ := ctx.Value(headersKey{}).(metadata.MD)
	return metadata.NewOutgoingContext(ctx, headers)
}

// promptStream reports a refusal in Header, so that it is answered like any other.
type promptStream struct{ grpc.ClientStream }

func (s promptStream) Header() (metadata.MD, error) {
	header, err := s.ClientStream.Header()
	if header == nil && err == nil {
		if err = s.RecvMsg(&emptypb.Empty{}); err == io.EOF { //nolint:errorlint // gRPC returns it bare
			err = nil
		}
	}
	return header, err
}
