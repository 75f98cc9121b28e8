package gateway

import (
	"net/url"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

func TestAnyIDAndAnyFileNameWorksInAURL(t *testing.T) {
	a := newAPI(t)
	files := map[string]string{"out.md": "hi", "dir/報告 #1?%2F.txt": strings.Repeat("large\n", 100_000), "empty": ""}
	for _, id := range []string{"a/b//watch", "x:cancel", "請求書 42", "100%2F", "?#&+", "..", "files"} {
		same(t, a.post(map[string]any{"id": id}).next().Get("loop.id").Str, id)
		at := "/loops/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
		a.deliver(id, files)
		digest := a.get(at).Get("loop.stages.0.digest").Str
		a.call("GET "+inDefault+at+"/files/out.md", "").refused(409, "FAILED_PRECONDITION", "not completed")
		same(t, a.call("GET "+inDefault+at+"/files/out.md?stage=a", "").text(), "hi")
		a.call("POST "+inDefault+at+"/approve", `{"stage": "a", "by": "reviewer", "digest": "`+digest+`"}`).next()
		a.play(id, nil)
		same(t, a.get(at+"/watch").Get("result.loop.status").Str, "STATUS_COMPLETED")
		same(t, a.get(at+"/files").Get("files.#").Int(), 3)
		for path, content := range files {
			same(t, a.call("GET "+inDefault+at+"/files/"+(&url.URL{Path: path}).EscapedPath(), "").text(), content)
		}
		a.call("GET "+inDefault+at+"/files/other", "").refused(404, "NOT_FOUND", `"other"`)
	}
}

func TestEveryErrorHasOneShape(t *testing.T) {
	a := newAPI(t)
	for _, trial := range []struct {
		line, body string
		status     int
		code, word string
	}{
		{"POST /loops", `{"pipline": "content"}`, 400, "INVALID_ARGUMENT", `unknown field "pipline"`},
		{"POST /loops", `{"goal": 1}`, 400, "INVALID_ARGUMENT", "goal"},
		{"POST /loops", `{} {}`, 400, "INVALID_ARGUMENT", "line 1:4"},
		{"POST /loops", "\xff\xfe{\x00}\x00", 400, "INVALID_ARGUMENT", "UTF-16"},
		{"POST /loops", "\ufeff{\r\n\"pipeline\": \"nosuch\"}\r\n", 400, "INVALID_ARGUMENT", "bugfix, content"},
		{"POST /loops", strings.Repeat(" ", 16<<20+1), 413, "INVALID_ARGUMENT", "16 MiB"},
		{"PUT /case-files/a", strings.Repeat(" ", 16<<20+1), 413, "INVALID_ARGUMENT", "16 MiB"},
		{"POST /loops/x/approve?override=true", "", 400, "INVALID_ARGUMENT", "no query"},
		{"POST /loops/x/cancel", "", 404, "NOT_FOUND", `no loop "x"`},
		{"GET /loops?status=failed", "", 400, "INVALID_ARGUMENT", "statuses, reasons"},
		{"GET /loops?statuses=done", "", 400, "INVALID_ARGUMENT", "running, escalated"},
		{"GET /loops?labels=team", "", 400, "INVALID_ARGUMENT", "KEY=VALUE"},
		{"GET /loops?since=monday", "", 400, "INVALID_ARGUMENT", "since"},
		{"GET /loops?pipeline=%FF", "", 400, "INVALID_ARGUMENT", "UTF-8"},
		{"GET /loops/%FF", "", 400, "INVALID_ARGUMENT", "UTF-8"},
		{"GET /loops/a%0Ab", "", 400, "INVALID_ARGUMENT", "one line"},
		{"GET /loops/x/watch", "", 404, "NOT_FOUND", `no loop "x"`},
		{"GET /loops/a/b/c", "", 404, "NOT_FOUND", "%2F"},
		{"GET /events?cursor=later", "", 400, "INVALID_ARGUMENT", "cursor"},
		{"GET /events?cursor=7", "", 400, "INVALID_ARGUMENT", "cursor"},
		{"GET /events?types=passed", "", 400, "INVALID_ARGUMENT", "stage_passed"},
		{"DELETE /loops/x", "", 405, "UNIMPLEMENTED", "DELETE"},
	} {
		method, path, _ := strings.Cut(trial.line, " ")
		a.call(method+" "+inDefault+path, trial.body).refused(trial.status, trial.code, trial.word)
	}
	same(t, a.call("GET /v1/namespaces/Team/loops", "").refused(400, "INVALID_ARGUMENT"), "namespace")
}

func TestAWebPageCannotDriveTheAPI(t *testing.T) {
	a := newAPI(t)
	submit, body := "POST "+inDefault+"/loops", `{"pipeline_text": "`+strings.NewReplacer("\n", "", `"`, "'").Replace(writer)+`"}`
	for _, kind := range []string{"", "text/plain", "application/x-www-form-urlencoded", "multipart/form-data", "text/plain; application/json"} {
		a.call(submit, body, "Content-Type", kind).refused(415, "INVALID_ARGUMENT", "--json")
	}
	for _, headers := range [][]string{
		{"Origin", "https://example.com"},
		{"Origin", "null"},
		{"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Host", "example.com", "Origin", "http://example.com"},
		{"Host", "127.0.0.1.example.com:7420"},
	} {
		a.call(submit, body, headers...).refused(403, "PERMISSION_DENIED")
		a.call("GET "+inDefault+"/loops", "", headers...).refused(403, "PERMISSION_DENIED")
	}
	same(t, a.get("/loops").Get("loops").Raw, "[]")
	for _, headers := range [][]string{{"Origin", a.url}, {"Host", "LocalHost:1"}, {"Host", "[::1]:1"}, {"Content-Type", "Application/JSON; charset=utf-8"}} {
		a.call(submit, body, headers...).next()
	}
}

func TestTheCallersTokenAndTraceArePassedOn(t *testing.T) {
	t.Parallel()
	a := serve(newTenant(t).declare("limits: {submissions_per_minute: 1}"))
	hash := blob.Hash([]byte("x"))
	for _, line := range []string{"GET /loops", "GET /events", "GET /loops/x/watch", "GET /loops/x/files/y", "GET /artifacts/" + hash, "PUT /artifacts/" + hash} {
		line = strings.Replace(line, " ", " "+inDefault, 1)
		answer := a.call(line, "x", "Grpc-Metadata-Authorization", "Bearer admin")
		answer.refused(401, "UNAUTHENTICATED")
		same(t, answer.header.Get("WWW-Authenticate"), "Bearer")
		a.as("admin").call(strings.Replace(line, "default", "other", 1), "x").refused(403, "PERMISSION_DENIED")
	}
	a.as("日本").call("GET "+inDefault+"/loops", "").refused(401, "UNAUTHENTICATED")
	a.as("viewer").post(map[string]any{}).refused(403, "PERMISSION_DENIED")
	const trace = "0af7651916cd43dd8448eb211c80319c"
	body := `{"pipeline_text": "{agents: {default: {template: {out.md: hi}}}, ` + plainStage + `}"}`
	same(t, a.as("submitter").call("POST "+inDefault+"/loops", body, "traceparent", "00-"+trace+"-b7ad6b7169203331-01").next().Get("loop.trace_id").Str, trace)
	limited := a.as("submitter").post(map[string]any{})
	limited.refused(429, "RESOURCE_EXHAUSTED")
	if wait := limited.header.Get("Retry-After"); len(wait) != 2 {
		t.Errorf("at one a minute, it is told to wait %q seconds", wait)
	}
	same(t, a.call("GET /openapi.json", "").status, 200)
}

func TestArtifactsTravelAsRawBytes(t *testing.T) {
	a := newAPI(t)
	for _, content := range []string{"", "<html>\x00\xff", strings.Repeat("0123456789", 100_000)} {
		at := inDefault + "/artifacts/" + blob.Hash([]byte(content))
		same(t, a.call("HEAD "+at, "").status, 404)
		same(t, a.call("PUT "+at, content+"!").refused(400, "INVALID_ARGUMENT", "nothing was stored"), "sha256")
		a.call("GET "+at, "").refused(404, "NOT_FOUND")
		a.upload(content)
		a.upload(content)
		same(t, a.call("HEAD "+at, "").status, 200)
		answer := a.call("GET "+at, "")
		same(t, answer.text(), content)
		same(t, answer.header.Get("Content-Type"), "application/octet-stream")
		if content != "" {
			same(t, a.call("GET "+at+"?offset=3", "").text(), content[3:])
		}
		for _, offset := range []string{"-1", "9999999"} {
			same(t, a.call("GET "+at+"?offset="+offset, "").refused(400, "INVALID_ARGUMENT"), "offset")
		}
	}
	a.call("PUT "+inDefault+"/artifacts/"+blob.Hash([]byte("x")), strings.Repeat("x", maxArtifact+1)).refused(400, "INVALID_ARGUMENT", "limits.artifact")
	a.call("PUT "+inDefault+"/artifacts/name.txt", "x").refused(400, "INVALID_ARGUMENT", "SHA-256")
}
