package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// InNamespace makes a client fill in the namespace of every request that names none.
func InNamespace(namespace string) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			fillNamespace(request, namespace)
			return invoke(ctx, method, request, reply, conn, options...)
		}),
		grpc.WithChainStreamInterceptor(func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := open(ctx, desc, conn, method, options...)
			return namespacedStream{stream, namespace}, err
		}),
	}
}

type namespacedStream struct {
	grpc.ClientStream
	namespace string
}

func (s namespacedStream) SendMsg(request any) error {
	fillNamespace(request, s.namespace)
	return s.ClientStream.SendMsg(request)
}

func fillNamespace(request any, namespace string) {
	message := request.(proto.Message).ProtoReflect()
	if field := message.Descriptor().Fields().ByName("namespace"); field != nil && !message.Has(field) {
		message.Set(field, protoreflect.ValueOfString(namespace))
	}
}
