package broker

import (
	"net"
	"testing"
)

func TestAServerThatHangsUpIsWaitedFor(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	if _, err := Connect(External{URLs: "nats://" + listener.Addr().String()}, "test"); !Passing(err) {
		t.Fatalf("a service would exit on: %v", err)
	}
}
