package embedded

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// socketPath lies outside the project, whose path may be too long for a socket,
// and is the same for every command whatever its TMPDIR.
func socketPath(store Store) (string, error) {
	dir, err := sandbox.PrivateDir("/tmp")
	if err != nil && os.TempDir() != "/tmp" {
		dir, err = sandbox.PrivateDir(os.TempDir())
	}
	return filepath.Join(dir, shortHash(string(store))+".sock"), err
}

func shortHash(text string) string {
	return blob.Hash([]byte(text))[:16]
}

// listen is called with the store's lock held, so a socket found there is dead.
func listen(ctx context.Context, socket string, store Store) (net.Listener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	return noAgents{listener, store}, err
}

// noAgents hangs up on this store's own agents, which could otherwise approve their work.
type noAgents struct {
	net.Listener
	store Store
}

func (l noAgents) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !sandbox.Supervises(string(l.store), peerPID(conn)) {
			return conn, err
		}
		_ = conn.Close() // nothing was sent
	}
}
