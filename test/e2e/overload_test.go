package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// serveCapped starts a server that may have 1 GiB of data, and points p at it.
func serveCapped(p *project, limits string) *daemon {
	p.Helper()
	s := newSite(p)
	s.write("agentloop.yaml", "limits: "+limits)
	s.address = freeAddress(s)
	p.use(s)
	return s.launch("sh", s.address, "-c", "ulimit -d 1048576; exec agentloop serve --no-auth --listen "+s.address).ready()
}

// call returns an HTTP answer's status, Retry-After and body on one line. Any goroutine may use it.
func (d *daemon) call(method, path string, body []byte) string {
	request, _ := http.NewRequestWithContext(d.Context(), method, "http://"+d.address+"/v1/namespaces/default/"+path, bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d [%s] %s", response.StatusCode, response.Header.Get("Retry-After"), text)
}

func submission(pipeline, goal, list string) []byte {
	body, _ := json.Marshal(map[string]any{"pipeline_text": pipeline, "goal": goal, "inputs": map[string]any{"list": map[string]string{"text": list}}})
	return body
}

func TestAServerRefusesBadInputByNameUnderACap(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": manyStages(1), "big": strings.Repeat("a", 2<<20)})
	server := serveCapped(p, "{artifact: 1MiB}")
	over, deep := strings.Repeat("a", 1<<20+1), nested("[", "", "]", 100_000)
	fanOut := strings.Replace(manyStages(1), "role:", "for_each: inputs.list, role:", 1)
	for says, body := range map[string][]byte{
		"limits.goal":     submission(manyStages(1), over, ""),
		"limits.pipeline": submission(over, "", ""),
		"limits.stages":   submission(manyStages(1001), "", ""),
		"limits.items":    submission(fanOut, "", "["+strings.Repeat("1,", 100_000)+"1]"),
		"max depth":       submission(fanOut, "", deep),
		"use fewer":       submission(aliasBomb(), "", ""),
		"flatten it":      submission("a: "+deep, "", ""),
		"INVALID_ARG":     []byte(`{"labels":` + deep + "}"),
	} {
		contains(t, server.call(http.MethodPost, "loops", body), "400 [] ", says)
	}
	file, _ := json.Marshal(map[string]string{"text": "# Case: Long\n" + over})
	contains(t, server.call(http.MethodPut, "case-files/negative-cases%2Fa.md", file), "400 [] ", "limits.case")
	contains(t, p.run(2, "run", "p.yaml", "--input", "a=@big").err(), "limits.artifact")
	p.run(0, "run", "p.yaml")
}

func TestAFloodOfLargeRequestsIsToldToRetry(t *testing.T) {
	p := newProject(t, oneStage(`echo $AGENTLOOP_LOOP_ID >> "$BOX/began"; `+waitFor("done")+"; echo good > out.txt", "", ""))
	server := serveCapped(p, "{}")
	conn, err := grpc.NewClient(server.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	// Each returns nothing if a request of this size is told when to retry, or else the answer.
	doors := []func(size int) func() string{
		func(size int) func() string {
			body := submission("", strings.Repeat("a", size), "")
			return func() string {
				return toldToRetry.ReplaceAllString(server.call(http.MethodPost, "loops", body), "")
			}
		},
		func(size int) func() string {
			// On the wire this is a SubmitRequest whose first field is far too long.
			request := grpc.ForceCodec(encodedOnce(t, wrapperspb.String(strings.Repeat("a", size))))
			return func() string {
				answer := status.Convert(conn.Invoke(t.Context(), "/agentloop.service.v1.GatewayService/Submit", &emptypb.Empty{}, &emptypb.Empty{}, request))
				if answer.Code() == codes.ResourceExhausted && strings.Contains(answer.Proto().String(), "RetryInfo") {
					return ""
				}
				return answer.String()
			}
		},
	}

	// These callers wait for one loop, and the last of them fills the backlog of 32 MiB.
	var waiting, flooding sync.WaitGroup
	body, _ := json.Marshal(map[string]string{"id": "large", "pipeline_text": p.read("p.yaml") + "environment: {env: [BOX]}", "goal": strings.Repeat("a", 1e6), "wait": "170s"})
	for range 34 {
		waiting.Go(func() {
			answer := server.call(http.MethodPost, "loops", body)
			for toldToRetry.MatchString(answer) {
				answer = server.call(http.MethodPost, "loops", body)
			}
			if !strings.Contains(answer, `"STATUS_COMPLETED"`) {
				t.Errorf("a caller that waited got %.200s", answer)
			}
		})
	}
	for _, door := range doors {
		send := door(20_000)
		p.await("the backlog to fill", func() bool { return send() == "" })
	}
	small := p.start("run", "p.yaml", "--id", "small")
	p.await("a small request to get through", func() bool { return strings.Contains(p.boxed("began"), "small") })

	// Each flood is more than the server may hold.
	for _, door := range doors {
		send := door(8 << 20)
		for range 150 {
			flooding.Go(func() {
				if answer := send(); answer != "" {
					t.Errorf("a caller in the flood got %.200s", answer)
				}
			})
		}
		flooding.Wait()
	}
	t.Log(p.sh(fmt.Sprintf("grep -s VmHWM /proc/%d/status || true", server.command.Process.Pid)))
	p.signal("done")
	waiting.Wait()
	small.exits(0)
	equal(t, strings.Count(p.boxed("began"), "\n"), 2)
}

var toldToRetry = regexp.MustCompile(`(?s)^429 \[\d\] .*limits.backlog.*`)

// encoded is a codec that sends the same bytes for every call, so that the test holds them only once.
type encoded []byte

func encodedOnce(tb testing.TB, message proto.Message) encoded {
	tb.Helper()
	wire, err := proto.Marshal(message)
	if err != nil {
		tb.Fatal(err)
	}
	return wire
}

func (e encoded) Marshal(any) ([]byte, error) { return e, nil }
func (encoded) Unmarshal([]byte, any) error   { return nil }
func (encoded) Name() string                  { return "proto" }

func TestABatchWaitsOutAServerWithTooManyCalls(t *testing.T) {
	p := newProject(t, oneStage(waitFor("done")+"; echo good > out.txt", "", ""))
	p.write("rows.csv", "goal\na\nb\nc\nd\n")
	server := serveCapped(p, "{calls: 2}")
	batch := p.start("batch", "p.yaml", "rows.csv", "--out", "out.jsonl")
	var answer string
	p.await("the server to be busy", func() bool {
		answer = server.call(http.MethodGet, "loops/none", nil)
		return strings.HasPrefix(answer, "429")
	})
	contains(t, answer, "2 calls in flight (limits.calls)")
	lacks(t, answer, "[]")
	p.signal("done")
	batch.exits(0)
	equal(t, strings.Count(p.read("out.jsonl"), `"completed"`), 4)
}
