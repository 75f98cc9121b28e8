package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// The pages themselves are tested in a browser, by test/console.

const awaitsApproval = `agents: {default: {template: {notice.md: Closed}}}
stages: [{id: write, role: Writer, outputs: [notice.md], gates: [file: {path: notice.md}, approval: {}]}]`

// callConsole sends a GET, or with a body a POST. Headers come as names and values.
func (p *project) callConsole(address, route, body string, headers ...string) (int, string) {
	p.Helper()
	request, _ := http.NewRequestWithContext(p.Context(), map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""], "http://"+address+"/console/"+route, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func (p *project) approvalOf(id string) string {
	p.Helper()
	waiting := decode[struct{ Stages []struct{ Digest string } }](p, p.run(0, "status", id, "--json").out())
	return fmt.Sprintf(`{"id": %q, "stage": "write", "digest": %q}`, id, waiting.Stages[0].Digest)
}

func TestOnlyThePersonWithItsAddressCanUseALocalConsole(t *testing.T) {
	needs(t, "curl")
	p := newProject(t, oneStage(`curl -s -H "Authorization: $(cat "$BOX/key")" -H 'Content-Type: application/json' -d @"$BOX/approval" "$(cat "$BOX/url")" > "$BOX/answer"; echo good > out.txt`, "", ""))
	p.write("notice.yaml", awaitsApproval)
	p.run(3, "run", "notice.yaml", "--id", "notice")
	contains(t, p.run(2, "ui", "--listen", "0.0.0.0:0").err(), "no loopback address")

	address := freeAddress(t)
	ui := (&site{project: p}).launch(filepath.Join(binDir, "agentloop"), address, "ui", "--listen", address)
	p.await("the address", func() bool { return strings.Contains(ui.log(), "Ctrl-C") })
	_, secret, _ := strings.Cut(ui.log(), "http://"+address+"/console/#key=")
	key, approval := "Bearer "+strings.Fields(secret)[0], p.approvalOf("notice")
	for want, attempts := range map[int][][]string{
		http.StatusUnauthorized: {{}, {"Authorization", "Bearer "}, {"Authorization", key + "A"}},
		http.StatusForbidden: {
			{"Authorization", key, "Origin", "http://127.0.0.1:1"}, {"Authorization", key, "Sec-Fetch-Site", "same-site"}, {"Authorization", key, "Host", "rebound.example"},
		},
	} {
		for _, headers := range attempts {
			for route, body := range map[string]string{"api/approve": approval, "api/loops": ""} {
				if code, answer := p.callConsole(address, route, body, headers...); code != want {
					t.Errorf("%s with %q: got %d %s, want %d", route, headers, code, answer, want)
				}
			}
		}
	}
	if runtime.GOOS == "linux" {
		for name, text := range map[string]string{"key": key, "approval": approval, "url": "http://" + address + "/console/api/approve"} {
			p.write(p.box+"/"+name, text)
		}
		p.run(0, "run", "p.yaml")
		contains(t, p.boxed("answer"), "an agent or a gate may not use the console")
	}
	equal(t, p.status("notice").Status, "escalated")
	code, _ := p.callConsole(address, "api/approve", approval, "Authorization", key)
	equal(t, code, http.StatusOK)
	p.await("the loop to complete", func() bool { return p.status("notice").Status == "completed" })
}

func TestAGatewaysConsoleHoldsEachTokenToItsRole(t *testing.T) {
	p := newProject(t, map[string]string{"notice.yaml": awaitsApproval, "agentloop.yaml": ""})
	s := newSite(p)
	submitter, viewer, stranger := s.mint("shop", "ci", "submitter"), s.mint("shop", "wall", "viewer"), s.mint("other", "boss", "admin")
	s.address = s.serve("--config", accessFile).address
	p.use(s)
	ci := p.as("shop", submitter)
	ci.run(3, "run", "notice.yaml", "--id", "notice")
	call := func(token, route, body string) int {
		code, _ := p.callConsole(s.address, "api/"+route+"?namespace=shop&id=notice&stage=write", body, "Authorization", "Bearer "+token)
		return code
	}
	// The viewer goes first, so that the others are refused what the console already holds.
	for _, route := range []string{"loops", "inbox", "loop", "attempts", "logs", "changes", "cases", "worth", "trend"} {
		equal(t, fmt.Sprint(route, call(viewer, route, ""), call(stranger, route, ""), call("", route, "")), route+"200 403 401")
	}
	for _, deed := range []string{"approve", "reject", "resume", "cancel"} {
		equal(t, call(viewer, deed, ci.approvalOf("notice")), http.StatusForbidden)
	}
	_, caller := s.get(viewer, "/v1/caller")
	equal(t, caller, `{"grants":[{"namespace":"shop","name":"wall","roles":["viewer"],"groups":[]}]}`+"\n")
}
