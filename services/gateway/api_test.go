package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/artifacts"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

const (
	inDefault   = "/v1/namespaces/default"
	maxArtifact = 2 << 20
	// writer is a pipeline whose one stage waits for approval once it has work.
	writer = `{name: writer, agents: {default: {template: {out.md: hi}}}, inputs: {who: {private: true, default: nobody}},
  stages: [{id: a, role: Writer, gates: [{file: {path: out.md, contains: "{{.inputs.who}}"}}, approval: {}]}]}`
)

// api is a tenant's gateway as clients reach it.
type api struct {
	*tenant
	conn   *grpc.ClientConn
	client servicev1.GatewayServiceClient
	url    string
	token  string
}

func newAPI(t *testing.T) *api {
	t.Helper()
	t.Parallel()
	return serve(newTenant(t))
}

func serve(n *tenant) *api {
	n.Helper()
	unary, stream := access.Interceptors(n.Tenants)
	server, pipe := rpc.NewServer(grpc.ChainUnaryInterceptor(unary), grpc.ChainStreamInterceptor(stream)), bufconn.Listen(1<<20)
	Register(server, n.Config)
	artifacts.Register(server, n.Blobs, maxArtifact)
	go server.Serve(pipe) //nolint:errcheck // it ends with the test
	conn, err := rpc.Dial(pipe.DialContext)
	if err != nil {
		n.Fatal(err)
	}
	handler, err := HTTPHandler(n.Context(), conn, 32<<20)
	if err != nil {
		n.Fatal(err)
	}
	web := httptest.NewServer(handler)
	n.Cleanup(func() {
		_ = conn.Close()
		server.Close()
		web.Close()
	})
	return &api{tenant: n, conn: conn, client: servicev1.NewGatewayServiceClient(conn), url: web.URL}
}

func (a *api) as(token string) *api {
	other := *a
	other.token = token
	return &other
}

// answer is a response whose body may still be coming.
type answer struct {
	*testing.T
	status int
	header http.Header
	body   *bufio.Reader
}

// call takes a line such as "GET /openapi.json", and headers as names and values in turn.
func (a *api) call(line, body string, headers ...string) answer {
	a.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(a.Context(), method, a.url+path, strings.NewReader(body))
	if err != nil {
		a.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.Fatal(err)
	}
	a.Cleanup(func() { _ = response.Body.Close() })
	return answer{a.T, response.StatusCode, response.Header, bufio.NewReader(response.Body)}
}

func (a *api) get(path string) gjson.Result {
	a.Helper()
	return a.call("GET "+inDefault+path, "").next()
}

// post submits a loop, of the writer unless the fields name another pipeline.
func (a *api) post(fields map[string]any) answer {
	a.Helper()
	if fields["pipeline"] == nil && fields["pipeline_text"] == nil && fields["pipeline_source"] == nil {
		fields["pipeline_text"] = writer
	}
	body, err := json.Marshal(fields)
	if err != nil {
		a.Fatal(err)
	}
	return a.call("POST "+inDefault+"/loops", string(body))
}

func (a *api) upload(content string) string {
	a.Helper()
	return a.call("PUT "+inDefault+"/artifacts/"+blob.Hash([]byte(content)), content, "Content-Type", "text/plain").next().Get("sha256").String()
}

// deliver does what the other services would, until stage a waits for approval of these files.
func (a *api) deliver(id string, files map[string]string) {
	a.Helper()
	work := &eventsv1.Work{}
	for path, content := range files {
		stored, err := a.Blobs.Store("default").PutBytes(a.Context(), []byte(content))
		if err != nil {
			a.Fatal(err)
		}
		work.Files = append(work.Files, &eventsv1.FileChange{Path: path, After: &eventsv1.Content{Blob: stored}})
	}
	a.play(id, work)
}

func (a *api) play(id string, work *eventsv1.Work) {
	a.Helper()
	if err := play(a.Context(), a.Config.Log, id, work); err != nil {
		a.Fatal(err)
	}
}

// play closes a loop's steps until none is open.
func play(ctx context.Context, log *eventlog.Log, id string, work *eventsv1.Work) error {
	ref := eventlog.Ref{Namespace: "default", ID: id}
	state, err := log.Load(ctx, ref)
	for err == nil && len(state.Steps) > 0 {
		var input loop.Input
		switch step := state.Steps[0]; {
		case step.Kind == loop.Learn:
			input = loop.Learnt{Step: step.ID, Learned: &eventsv1.Learned{}}
		case step.Kind == loop.Plan:
			input = loop.Planned{Step: step.ID, Plan: &eventsv1.Planned{Stages: []*eventsv1.StagePlan{{Id: "a"}}}}
		case step.Kind == loop.Verify:
			input = loop.Judged{Step: step.ID, Digest: state.Stages[0].Digest, Verdicts: []*eventsv1.Verdict{{Gate: "file", Passed: true}}}
		case step.Kind == loop.Compress:
			input = loop.Compressed{Step: step.ID}
		case step.Worker == "":
			input = loop.Start{Step: step.ID, Woken: step.Woken, Worker: "w"}
		default:
			input = loop.Deliver{Step: step.ID, Attempt: step.Attempt, Work: work}
		}
		state, err = log.Update(ctx, ref, input)
	}
	return err
}

// next returns the next line of a good answer.
func (r answer) next() gjson.Result {
	r.Helper()
	line, err := r.body.ReadString('\n')
	if err != nil || r.status != http.StatusOK || !gjson.Valid(line) {
		r.Fatalf("got %d %s, %v", r.status, line, err)
	}
	return gjson.Parse(line)
}

func (r answer) text() string {
	r.Helper()
	text, err := io.ReadAll(r.body)
	if err != nil {
		r.Fatal(err)
	}
	return string(text)
}

// refused checks the status and the one shape of an error, and returns the field that it names.
func (r answer) refused(status int, code string, words ...string) string {
	r.Helper()
	text := r.text()
	problem := gjson.Get(text, "error")
	if r.status != status || problem.Get("code").Str != code || r.header.Get("Content-Type") != "application/json" {
		r.Errorf("got %d %.300s, want %d %s %q", r.status, text, status, code, words)
	}
	for _, word := range words {
		if !strings.Contains(problem.Get("message").Str, word) {
			r.Errorf("%q is missing from %.300s", word, text)
		}
	}
	return problem.Get("field").Str
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
}
