package dispatcher

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// twoTenants has a worker's token in n and in other, named after its namespace.
func twoTenants(t *testing.T) *tenancy.Directory {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	content := fmt.Sprintf(`namespaces:
  n: {tokens: [{name: w, role: worker, sha256: %s}], limits: {tokens_per_minute: {anthropic: 1, openai: 1}}}
  other: {tokens: [{name: w, role: worker, sha256: %s}]}`, tenancy.Hash("n"), tenancy.Hash("other"))
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return must(tenancy.Load(path))
}

func TestALeaseServesOnlyAWorkerOfItsNamespace(t *testing.T) {
	first, _ := withReadyTask(t, 4*time.Second)
	lease := take(t, first, "worker").GetToken()
	intercept, _ := access.Interceptors(twoTenants(t))
	work := &servicev1.ReportRequest_Work{Work: &eventsv1.Work{}}
	calls := map[string]grpc.UnaryHandler{
		"Renew": func(ctx context.Context, _ any) (any, error) {
			return first.Renew(ctx, &servicev1.RenewRequest{Token: lease})
		},
		"Progress": func(ctx context.Context, _ any) (any, error) {
			return first.Progress(ctx, &servicev1.ProgressRequest{Token: lease})
		},
		"Permit": func(ctx context.Context, _ any) (any, error) {
			return first.Permit(ctx, &servicev1.PermitRequest{Token: lease})
		},
		"Report": func(ctx context.Context, _ any) (any, error) {
			return first.Report(ctx, &servicev1.ReportRequest{Token: lease, Result: work})
		},
	}
	for name, call := range calls {
		for token, want := range map[string]codes.Code{"other": codes.PermissionDenied, "n": codes.OK} {
			ctx := metadata.NewIncomingContext(t.Context(), metadata.Pairs("authorization", "Bearer "+token))
			if _, err := intercept(ctx, nil, &grpc.UnaryServerInfo{FullMethod: "/agentloop.service.v1.DispatcherService/" + name}, call); status.Code(err) != want {
				t.Errorf("%s by a worker of %s: %v", name, token, err)
			}
		}
	}
}

func TestAReportWithBytesUnderAnotherHashIsRefused(t *testing.T) {
	first, _ := withReadyTask(t, time.Minute)
	task := take(t, first, "worker")
	forged := &eventsv1.Content{Blob: &eventsv1.Blob{Sha256: blob.Hash([]byte("shown")), Size: 5, Inline: []byte("other")}}
	work := &servicev1.ReportRequest_Work{Work: &eventsv1.Work{Files: []*eventsv1.FileChange{{Path: "a", After: forged}}}}
	if _, err := first.Report(t.Context(), &servicev1.ReportRequest{Token: task.GetToken(), Result: work}); err == nil || !counted(t, first, task, "honest") {
		t.Fatalf("the forged report gave %v", err)
	}
}

func TestTokensAreChargedOnceAndTheirDebtIsWaitedOut(t *testing.T) {
	first, second := withReadyTask(t, time.Minute)
	tenants, limiter, ctx := twoTenants(t), limits.New(nil), t.Context()
	task := take(t, first, "worker")
	for _, replica := range []*Service{first, second} {
		replica.config.Tenants, replica.config.Limiter = tenants, limiter
	}
	// At one token a minute, the debt in minutes is what was charged, less one.
	owes := func(provider string, want int) {
		t.Helper()
		debt := limiter.Charge(ctx, limits.Rate{Key: limits.Key{Namespace: "n", Name: "tokens-" + provider}, PerMinute: 1}, 0, time.Now())
		if got := int(debt.Round(10 * time.Minute).Minutes()); got != want {
			t.Fatalf("%s is owed %d, want %d", provider, got, want)
		}
	}
	permit := func() *servicev1.PermitResponse {
		return must(second.Permit(ctx, &servicev1.PermitRequest{Token: task.GetToken(), Provider: "claude"}))
	}
	if permit().GetWait() != nil {
		t.Fatal("the first call must wait")
	}
	for _, replica := range []*Service{first, second, first} {
		must(replica.Progress(ctx, &servicev1.ProgressRequest{Token: task.GetToken(), Usage: &eventsv1.Usage{InputTokens: 71, OutputTokens: 30}}))
	}
	owes("anthropic", 100)
	wait := permit().GetWait().AsDuration()
	if what, _ := must(first.config.Log.Load(ctx, ref)).Waiting(); wait != longestWait || !strings.Contains(what, "limits.tokens_per_minute.anthropic") {
		t.Errorf("it waits %s for %s", wait, what)
	}
	work := &servicev1.ReportRequest_Work{Work: &eventsv1.Work{Usage: &eventsv1.Usage{InputTokens: 101, OutputTokens: 50}}}
	for _, replica := range []*Service{second, first} {
		must(replica.Report(ctx, &servicev1.ReportRequest{Token: task.GetToken(), Result: work}))
	}
	owes("anthropic", 150)
	owes("openai", 0)
}
