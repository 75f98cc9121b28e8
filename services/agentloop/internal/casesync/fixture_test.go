package casesync

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/memory"
)

const (
	a = "negative-cases/a.md"
	b = "positive-cases/b.md"
)

func text(words string) string { return "# Case: " + words + "\n" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server is a namespace of a real memory service.
type server struct {
	*memory.Service
	t         *testing.T
	namespace string
	// meanwhile runs before each call but a listing, and may fail it.
	meanwhile func() error
	// loseAnswers lets writes land and then fail.
	loseAnswers bool
}

func newServer(t *testing.T) *server {
	t.Helper()
	js := natstest.JetStream(t)
	return &server{Service: memory.New(memory.Config{JetStream: js, Blobs: blob.NewBuckets(js, 1), MaxCaseBytes: 4096}), t: t, namespace: "team"}
}

var errCut = status.Error(codes.Unavailable, "the connection was cut")

func call[Request, Response any](ctx context.Context, s *server, method func(context.Context, Request) (*Response, error), request Request) (*Response, error) {
	if s.meanwhile != nil {
		if err := s.meanwhile(); err != nil {
			return nil, err
		}
	}
	response, err := method(ctx, request)
	if s.loseAnswers {
		return nil, errCut
	}
	return response, err
}

func (s *server) ListCaseFiles(ctx context.Context, request *servicev1.ListCaseFilesRequest, _ ...grpc.CallOption) (*servicev1.ListCaseFilesResponse, error) {
	request.PageSize = 2
	return s.Service.ListCaseFiles(ctx, request)
}

func (s *server) ReadCaseFile(ctx context.Context, request *servicev1.ReadCaseFileRequest, _ ...grpc.CallOption) (*servicev1.ReadCaseFileResponse, error) {
	return call(ctx, s, s.Service.ReadCaseFile, request)
}

func (s *server) WriteCaseFile(ctx context.Context, request *servicev1.WriteCaseFileRequest, _ ...grpc.CallOption) (*servicev1.WriteCaseFileResponse, error) {
	return call(ctx, s, s.Service.WriteCaseFile, request)
}

func (s *server) DeleteCaseFile(ctx context.Context, request *servicev1.DeleteCaseFileRequest, _ ...grpc.CallOption) (*servicev1.DeleteCaseFileResponse, error) {
	return call(ctx, s, s.Service.DeleteCaseFile, request)
}

// read returns "" for a file that is not there, and write deletes one if given that.
func (s *server) read(file string) string {
	s.t.Helper()
	read, err := s.Service.ReadCaseFile(s.t.Context(), &servicev1.ReadCaseFileRequest{Namespace: s.namespace, File: file})
	if status.Code(err) != codes.NotFound {
		must(s.t, err)
	}
	return read.GetText()
}

func (s *server) write(file, text string) {
	s.t.Helper()
	var expected string
	var err error
	if before := s.read(file); before != "" {
		expected = blob.Hash([]byte(before))
	}
	if text != "" {
		_, err = s.Service.WriteCaseFile(s.t.Context(), &servicev1.WriteCaseFileRequest{Namespace: s.namespace, File: file, Text: text, ExpectedSha256: expected})
	} else if expected != "" {
		_, err = s.Service.DeleteCaseFile(s.t.Context(), &servicev1.DeleteCaseFileRequest{Namespace: s.namespace, File: file, ExpectedSha256: expected})
	}
	must(s.t, err)
}

// clone is one person's folder.
type clone struct {
	Config
	t *testing.T
}

func (s *server) clone() clone {
	dir := s.t.TempDir()
	return clone{t: s.t, Config: Config{
		Cases: s, Server: "example:7420", Namespace: s.namespace, ProjectDir: dir, MemoryDir: ".loop-memory",
		StateDir: filepath.Join(dir, ".agentloop"), Warn: func(warning string) { s.t.Error(warning) },
	}}
}

// synced returns a clone that has pulled the file a.
func synced(t *testing.T) (*server, clone) {
	t.Helper()
	s := newServer(t)
	s.write(a, text("one"))
	c := s.clone()
	c.want(Pull, "created "+a)
	return s, c
}

func (c clone) path(file string) string { return filepath.Join(c.ProjectDir, c.MemoryDir, file) }

func (c clone) read(file string) string {
	content, _ := os.ReadFile(c.path(file))
	return string(content)
}

func (c clone) write(file, text string) {
	c.t.Helper()
	if text == "" {
		must(c.t, os.RemoveAll(c.path(file)))
		return
	}
	must(c.t, os.MkdirAll(filepath.Dir(c.path(file)), 0o755))
	must(c.t, os.WriteFile(c.path(file), []byte(text), 0o644))
}

func (c clone) forcing(files ...string) clone {
	c.Files, c.Force = files, true
	return c
}

func (c clone) forget() {
	c.t.Helper()
	must(c.t, os.RemoveAll(c.StateDir))
}

type direction = func(context.Context, Config) ([]Outcome, error)

// want syncs, and expects outcomes like "created FILE".
func (c clone) want(sync direction, want ...string) []Outcome {
	c.t.Helper()
	outcomes, err := sync(c.t.Context(), c.Config)
	must(c.t, err)
	var got []string
	for _, outcome := range outcomes {
		got = append(got, fmt.Sprint(outcome.Action, " ", outcome.File))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		c.t.Fatalf("got %+v; want %q", outcomes, want)
	}
	return outcomes
}

func (c clone) git(args ...string) {
	c.t.Helper()
	command := exec.CommandContext(c.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = c.ProjectDir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := command.CombinedOutput(); err != nil {
		c.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func (c clone) commit(file, text string) {
	c.t.Helper()
	c.write(file, text)
	c.git("init", "-q", "-b", "main")
	c.git("add", "-A", c.MemoryDir)
	c.git("commit", "-qm", "Edit a case")
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
