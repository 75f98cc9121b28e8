package gateway

import (
	"math"
	"strings"
	"testing"

	"github.com/tidwall/sjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

func TestAMalformedSubmissionIsRefusedByField(t *testing.T) {
	a := newAPI(t)
	foreign, err := a.Blobs.Store("other").PutBytes(t.Context(), make([]byte, blob.InlineLimit+1))
	a.want(err, codes.OK)
	spelt := strings.NewReplacer("HI", blob.Hash([]byte("hi")), "STORED", a.upload("stored"), "FOREIGN", foreign.GetSha256(),
		"TREE", strings.Repeat("a", 40), "LONG", strings.Repeat("x", 5000))
	const hi = `{"blob": {"sha256": "HI", "size": 2, "inline": "aGk="}, "kind": 1}`
	input := func(files ...string) string {
		return `"inputs": {"x": {"text": ".agentloop/inputs/x", "files": [` + strings.Join(files, ",") + `]}}`
	}
	file := func(path, after string) string {
		return `{"path": ".agentloop/inputs/` + path + `", "after": ` + after + `}`
	}
	of := func(named string) string { return input(file("x", `{"kind": 1, "blob": {`+named+`}}`)) }
	agent := func(fields string) string { return `"agents": {"spare": {` + fields + `}}` }
	const x, spare = `inputs["x"]`, `agents["spare"]`
	for _, trial := range [][3]string{
		{`"id": "LONG"`, "id", "200 bytes"},
		{`"pipeline": "content"`, "pipeline", "exactly one"},
		{`"planner": "default"`, "pipeline", "exactly one"},
		{`"pool": "a.b"`, "pool", "a.b"},
		{`"project": "LONG"`, "project", "5000 bytes"},
		{`"max_redeliveries": -1`, "max_redeliveries", "negative"},
		{`"labels": {"k": "LONG"}`, `labels["k"]`, "1024"},
		{`"labels": {"": "v"}`, "labels", "key"},
		{`"budget": {"tokens": -1}`, "budget.tokens", "negative"},
		{`"budget": {"cost_usd": "NaN"}`, "budget.cost_usd", "finite"},
		{`"budget": {"duration": "-1s"}`, "budget.duration", "0s"},
		{`"prices": {"m": {"cache_read": -1}}`, `prices["m"].cache_read`, "0 or more"},
		{`"environment": {"share": ["../up"]}`, "environment", "outside the workspace"},
		{`"environment": {"env": ["A=b"]}`, "environment", "never their values"},
		{agent(``), spare, "no kind"},
		{agent(`"command": {}`), spare, "empty"},
		{agent(`"command": {"argv": ["a\u0000"]}`), spare, "NUL"},
		{agent(`"cli": {"preset": "vi"}`), spare, "claude"},
		{agent(`"model": {"provider": "x", "name": "y"}`), spare, "anthropic"},
		{agent(`"model": {"provider": "openai", "name": "y", "base_url": "http://u:p@h"}`), spare, "no login"},
		{agent(`"model": {"provider": "openai", "name": "y", "max_turns": -1}`), spare + ".model.max_turns", "negative"},
		{agent(`"model": {"provider": "openai", "name": "y", "mcp": {"m": {}}}`), spare, "command or a url"},
		{agent(`"template": {"files": {"/etc/x": ""}}`), spare, "outside the workspace"},
		{agent(`"template": {"files": {"x": "{{"}}`), spare, "template.files"},
		{agent(`"outbox": {}`), spare, "outbox.sequence"},
		{input(file("x/../../../up", hi)), x, "not a path inside"},
		{input(file("y", hi)), x, "outside its input"},
		{input(file("x/.git/config", hi)), x, "git's own"},
		{input(file("x/LONG", hi)), x, "too long"},
		{input(file("x", hi), file("x", hi)), x, "twice"},
		{input(file("x/a", hi), file("x/a/b", hi)), x, "both a file and a folder"},
		{input(file("x", `{}`)), x, "not a new file"},
		{input(file("x", `{"kind": 9}`)), x + ".files[0].after.kind", "FILE_KIND_REGULAR"},
		{input(file("x", `{"kind": 3, "blob": {"sha256": "STORED", "size": 6}}`)), x, "link"},
		{of(`"sha256": "HI", "size": 2, "inline": "aG8="`), x + ".files[0].after.blob", "inline bytes"},
		{of(`"sha256": "HI", "size": 9, "inline": "aGk="`), x + ".files[0].after.blob", "2 bytes are inline"},
		{of(`"sha256": "STORED"`), x + ".files[0].after.blob", "its size"},
		{of(`"sha256": "STORED", "size": 5`), x + `.files[".agentloop/inputs/x"]`, "has 6 bytes"},
		{of(`"sha256": "FOREIGN", "size": 4097`), x + `.files[".agentloop/inputs/x"]`, "upload it first"},
		{`"files": {"x": "FOREIGN"}`, `files["x"]`, "upload it first"},
		{`"files": {"x": "notes.md"}`, `files["x"]`, "SHA-256"},
		{`"files": {"x/../y": "STORED"}`, "files", "not a path inside"},
		{`"files": {"x": "STORED"}, "inputs": {"x": {"text": "t"}}`, `files["x"]`, "keep one"},
		{`"snapshot": {"tree": "HEAD"}`, "snapshot.tree", "git tree"},
		{`"snapshot": {"tree": "TREE"}`, "snapshot.packs", "there are 0"},
		{`"snapshot": {"tree": "TREE", "packs": [{"sha256": "FOREIGN", "size": 4097}]}`, "snapshot.packs[0]", "upload it first"},
		{`"snapshot": {"tree": "TREE", "packs": [{"sha256": "STORED", "size": 6}]}`, "snapshot.packs[0]", "no git pack"},
		{`"inputs": {"../x": {"text": "t"}}`, "", "input's name"},
		{`"language": "tlh"`, "", "language"},
		{`"distiller": "nobody"`, "", "distiller"},
	} {
		body, _ := sjson.Set("{"+spelt.Replace(trial[0])+"}", "pipeline_text", writer)
		same(t, a.call("POST "+inDefault+"/loops", body).refused(400, "INVALID_ARGUMENT", trial[2]), trial[1])
	}
	same(t, a.call("POST "+inDefault+"/loops", "").refused(400, "INVALID_ARGUMENT"), "pipeline")
	same(t, a.post(map[string]any{"pipeline": "content"}).refused(400, "INVALID_ARGUMENT"), "goal")
	research := `{"pipeline": "research", "goal": "g", "agents": {"default": {"command": {"shell": "true"}}}, `
	same(t, a.call("POST "+inDefault+"/loops", research+`"inputs": {"sources": {"text": "https://example.com"}}}`).refused(400, "INVALID_ARGUMENT", "folder"), `inputs["sources"]`)
	same(t, a.get("/loops").Get("loops").Raw, "[]")
	a.call("POST "+inDefault+"/loops", research+spelt.Replace(`"files": {"sources/a.txt": "STORED"}}`)).next()
}

func TestTheOtherMethodsRefuseByFieldToo(t *testing.T) {
	a := newAPI(t)
	a.post(map[string]any{"id": "x"}).next()
	a.deliver("x", nil)
	ctx, client := t.Context(), a.client
	refused := func(_ any, err error) func(string) {
		return func(field string) {
			t.Helper()
			a.want(err, codes.InvalidArgument, field+": ")
		}
	}
	refused(client.GetLoop(ctx, &servicev1.GetLoopRequest{}))("id")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{Statuses: []eventsv1.Status{1, 99}}))("statuses[1]")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{Reasons: []eventsv1.Reason{0}}))("reasons[0]")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{PageSize: -1}))("page_size")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{PageToken: "AAAA"}))("page_token")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{Since: &timestamppb.Timestamp{Seconds: math.MaxInt64}}))("since")
	refused(client.ListLoops(ctx, &servicev1.ListLoopsRequest{Since: timestamppb.Now(), Until: &timestamppb.Timestamp{}}))("until")
	refused(client.Resume(ctx, &servicev1.ResumeRequest{Id: "x", Budget: &eventsv1.Budget{Duration: &durationpb.Duration{Seconds: 1, Nanos: -1}}}))("budget.duration")
	refused(client.Resume(ctx, &servicev1.ResumeRequest{Id: "x", Agents: map[string]*eventsv1.Agent{"default": nil}}))(`agents["default"]`)
	refused(client.Resume(ctx, &servicev1.ResumeRequest{Id: "x", Feedback: strings.Repeat("x", maxTextBytes+1)}))("feedback")
	refused(client.Approve(ctx, &servicev1.ApproveRequest{Id: "x", By: "me"}))("stage")
	refused(client.Approve(ctx, &servicev1.ApproveRequest{Id: "x", By: "me", Stage: "a"}))("digest")
	refused(client.Reject(ctx, &servicev1.RejectRequest{Id: "x", Stage: "a", Digest: "d"}))("by")
	refused(client.Reject(ctx, &servicev1.RejectRequest{Id: "x", Stage: "a", Digest: "d", Pool: "*"}))("pool")
	refused(client.Cancel(ctx, &servicev1.CancelRequest{Id: "x", By: strings.Repeat("x", maxNameBytes+1)}))("by")
	refused(client.SearchCases(ctx, &servicev1.SearchCasesRequest{Limit: -1}))("limit")
	same(t, a.call("GET "+inDefault+"/loops/x/watch?after_seq=999", "").refused(400, "INVALID_ARGUMENT"), "after_seq")
	empty, err := servicev1.NewArtifactServiceClient(a.conn).Put(ctx)
	a.want(err, codes.OK)
	refused(empty.CloseAndRecv())("blob")
}
