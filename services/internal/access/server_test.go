package access

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	_ "github.com/agentloop-dev/agentloop/pkg/api/servicev1" // registers the descriptors
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everyMethod returns those of all of agentloop's services, by names like GatewayService/Submit.
func everyMethod() map[string]protoreflect.MethodDescriptor {
	all := map[string]protoreflect.MethodDescriptor{}
	protoregistry.GlobalFiles.RangeFiles(func(file protoreflect.FileDescriptor) bool {
		for i := 0; i < file.Services().Len() && strings.HasPrefix(string(file.Package()), "agentloop."); i++ {
			for service, j := file.Services().Get(i), 0; j < service.Methods().Len(); j++ {
				all[fmt.Sprint(service.Name(), "/", service.Methods().Get(j).Name())] = service.Methods().Get(j)
			}
		}
		return true
	})
	return all
}

// server has the real interceptors, over TLS, before handlers that only count their calls.
type server struct {
	config  string
	reached atomic.Int32
	// outside has no certificate, and service has one.
	outside, service *grpc.ClientConn
	// hold keeps streams open after their first answer.
	hold bool
}

// declare gives the default namespace a token named after each of these roles,
// and the namespace other an admin.
func (s *server) declare(t *testing.T, roles ...string) {
	t.Helper()
	var tokens []string
	for _, role := range roles {
		tokens = append(tokens, fmt.Sprintf("{name: %s, role: %[1]s, sha256: %s}", role, tenancy.Hash(role)))
	}
	content := fmt.Sprintf("namespaces: {default: {tokens: [%s]}, other: {tokens: [{name: o, role: admin, sha256: %s}, {name: v, role: submitter, sha256: %s}]}}",
		strings.Join(tokens, ", "), tenancy.Hash("stranger"), tenancy.Hash("viewer"))
	if err := os.WriteFile(s.config, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T, hold bool) *server {
	t.Helper()
	s := &server{config: filepath.Join(t.TempDir(), "config.yaml"), hold: hold}
	s.declare(t, tenancy.Roles()...)
	directory := must(tenancy.Load(s.config))
	go directory.Watch(t.Context())

	own, trusted := selfSigned()
	unary, stream := Interceptors(directory)
	listening := grpc.NewServer(AtTheDoor(directory), grpc.UnaryInterceptor(unary), grpc.StreamInterceptor(stream),
		grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: own, ClientCAs: trusted, ClientAuth: tls.VerifyClientCertIfGiven})),
		grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { s.reached.Add(1); return nil }))
	services := map[protoreflect.FullName]*grpc.ServiceDesc{}
	for _, method := range everyMethod() {
		name := method.Parent().FullName()
		if services[name] == nil {
			services[name] = &grpc.ServiceDesc{ServiceName: string(name)}
		}
		s.handle(services[name], method)
	}
	for _, service := range services {
		listening.RegisterService(service, nil)
	}
	grpc_health_v1.RegisterHealthServer(listening, health.NewServer())
	reflection.Register(listening)
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	go func() { _ = listening.Serve(listener) }()
	t.Cleanup(listening.Stop)
	dial := func(shown []tls.Certificate) *grpc.ClientConn {
		conn := must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{RootCAs: trusted, Certificates: shown}))))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	s.outside, s.service = dial(nil), dial(own)
	return s
}

func pathOf(method protoreflect.MethodDescriptor) string {
	return fmt.Sprint("/", method.Parent().FullName(), "/", method.Name())
}

func (s *server) handle(service *grpc.ServiceDesc, method protoreflect.MethodDescriptor) {
	if method.IsStreamingClient() || method.IsStreamingServer() {
		service.Streams = append(service.Streams, grpc.StreamDesc{
			StreamName: string(method.Name()), ClientStreams: method.IsStreamingClient(), ServerStreams: method.IsStreamingServer(),
			Handler: func(_ any, stream grpc.ServerStream) error {
				if err := stream.RecvMsg(generated(method.Input())); err != nil {
					return err
				}
				s.reached.Add(1)
				err := stream.SendMsg(dynamicpb.NewMessage(method.Output()))
				if s.hold {
					<-stream.Context().Done()
				}
				return err
			},
		})
		return
	}
	service.Methods = append(service.Methods, grpc.MethodDesc{
		MethodName: string(method.Name()),
		Handler: func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			request := generated(method.Input())
			if err := decode(request); err != nil {
				return nil, err
			}
			return intercept(ctx, request, &grpc.UnaryServerInfo{FullMethod: pathOf(method)}, func(ctx context.Context, _ any) (any, error) {
				// As the dispatcher does, with a lease of the default namespace.
				if method.Input().Fields().ByName("token") != nil {
					if err := Require(ctx, tenancy.Default, tenancy.Worker); err != nil {
						return nil, err
					}
				}
				s.reached.Add(1)
				return dynamicpb.NewMessage(method.Output()), nil
			})
		},
	})
}

// generated returns an empty message of the generated type.
func generated(of protoreflect.MessageDescriptor) protoreflect.ProtoMessage {
	return must(protoregistry.GlobalTypes.FindMessageByName(of.FullName())).New().Interface()
}

// open starts a call, and returns the error of its first answer.
func open(ctx context.Context, conn *grpc.ClientConn, method protoreflect.MethodDescriptor, token, namespace string) (grpc.ClientStream, error) {
	if token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	request := dynamicpb.NewMessage(method.Input())
	if field := method.Input().Fields().ByName("namespace"); field != nil {
		request.Set(field, protoreflect.ValueOfString(namespace))
	}
	stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, pathOf(method)))
	if err := errors.Join(stream.SendMsg(request), stream.CloseSend()); err != nil && !errors.Is(err, io.EOF) {
		return stream, err
	}
	return stream, stream.RecvMsg(dynamicpb.NewMessage(method.Output()))
}

func selfSigned() ([]tls.Certificate, *x509.CertPool) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	trusted := x509.NewCertPool()
	trusted.AddCert(must(x509.ParseCertificate(der)))
	return []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, trusted
}
