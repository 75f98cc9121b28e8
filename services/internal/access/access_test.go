package access

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// matrix is written out apart from the table that it checks. "service" is a
// caller with a verified certificate and no token.
var matrix = map[string]string{
	"GatewayService/GetCaller":    "viewer submitter approver worker admin stranger",
	"GatewayService/Submit":       "       submitter                 admin",
	"GatewayService/Resume":       "       submitter                 admin",
	"GatewayService/Cancel":       "       submitter                 admin",
	"GatewayService/Approve":      "                 approver        admin",
	"GatewayService/Reject":       "                 approver        admin",
	"GatewayService/GetLoop":      "viewer submitter approver        admin",
	"GatewayService/ListLoops":    "viewer submitter approver        admin",
	"GatewayService/WatchLoop":    "viewer submitter approver        admin",
	"GatewayService/WatchEvents":  "viewer submitter approver        admin",
	"GatewayService/ListItems":    "viewer submitter approver        admin",
	"GatewayService/GetFiles":     "viewer submitter approver        admin",
	"GatewayService/ListCases":    "viewer submitter approver        admin",
	"GatewayService/SearchCases":  "viewer submitter approver        admin",
	"GatewayService/ListPools":    "viewer submitter approver        admin",
	"CaseService/ListCaseFiles":   "viewer submitter approver        admin",
	"CaseService/ReadCaseFile":    "viewer submitter approver        admin",
	"CaseService/GetCaseStats":    "viewer submitter approver        admin",
	"CaseService/ListCaseReaders": "viewer submitter approver        admin",
	"CaseService/AddCase":         "                                 admin",
	"CaseService/MarkCase":        "                                 admin",
	"CaseService/RecordOutcomes":  "                                 admin",
	"BackupService/Export":        "                                 admin",
	"BackupService/Import":        "                                 admin",
	"CaseService/WriteCaseFile":   "                                 admin",
	"CaseService/DeleteCaseFile":  "                                 admin",
	"ArtifactService/Get":         "viewer submitter approver worker admin",
	"ArtifactService/Has":         "viewer submitter approver worker admin",
	"ArtifactService/Put":         "       submitter          worker admin",
	"DispatcherService/Join":      "                          worker admin",
	"DispatcherService/Leave":     "                          worker admin",
	"DispatcherService/Lease":     "                          worker admin",
	"DispatcherService/Renew":     "                          worker admin",
	"DispatcherService/Progress":  "                          worker admin",
	"DispatcherService/Permit":    "                          worker admin",
	"DispatcherService/Report":    "                          worker admin",

	"OperationsService/ListPipelines": "viewer submitter approver        admin",
	"OperationsService/GetUsage":      "viewer submitter approver        admin",
	"OperationsService/ListActions":   "viewer submitter approver        admin",
	"OperationsService/ListTriggers":  "viewer submitter approver        admin",
	"OperationsService/GetDelivery":   "viewer submitter approver        admin",
	"OperationsService/RetryDelivery": "                                 admin",
	"OperationsService/DropDelivery":  "                                 admin",
	"OperationsService/Pause":         "                                 admin",
	"OperationsService/Unpause":       "                                 admin",
	// It names no namespace.
	"OperationsService/ListNamespaces": "viewer submitter approver admin stranger",

	"MemoryService/Rank":           "service",
	"MemoryService/Select":         "service",
	"MemoryService/Catalog":        "service",
	"MemoryService/Save":           "service",
	"MemoryService/KeepHarvests":   "service",
	"MemoryService/AddCase":        "service",
	"MemoryService/MarkCase":       "service",
	"MemoryService/GetCaseStats":   "service",
	"MemoryService/RecordOutcomes": "service",
	"MemoryService/ExportLedger":   "service",
	"MemoryService/ImportLedger":   "service",
	"MemoryService/ListCaseFiles":  "service",
	"MemoryService/ReadCaseFile":   "service",
	"MemoryService/WriteCaseFile":  "service",
	"MemoryService/DeleteCaseFile": "service",
}

func TestEveryMethodAgainstEveryCaller(t *testing.T) {
	s, all := startServer(t, false), everyMethod()
	if len(all) < 30 {
		t.Fatalf("only %d methods were found", len(all))
	}
	callers := []struct {
		name, token string
		conn        *grpc.ClientConn
		refusal     codes.Code
	}{
		// The viewer is a submitter in the other namespace, and the stranger its admin.
		{"viewer", "viewer", s.outside, codes.PermissionDenied},
		{"submitter", "submitter", s.outside, codes.PermissionDenied},
		{"approver", "approver", s.outside, codes.PermissionDenied},
		{"worker", "worker", s.outside, codes.PermissionDenied},
		{"admin", "admin", s.outside, codes.PermissionDenied},
		{"stranger", "stranger", s.outside, codes.PermissionDenied},
		{"nobody", "", s.outside, codes.Unauthenticated},
		{"guesser", "wrong", s.outside, codes.Unauthenticated},
		{"service", "", s.service, codes.Unauthenticated},
	}
	for name, method := range all {
		allowed, listed := matrix[name]
		if !listed {
			t.Errorf("%s has no row in the matrix", name)
		}
		for _, caller := range callers {
			want := caller.refusal
			if slices.Contains(strings.Fields(allowed), caller.name) {
				want = codes.OK
			}
			for _, namespace := range []string{"", "default"} {
				_, err := open(t.Context(), caller.conn, method, caller.token, namespace)
				if reached := s.reached.Swap(0) > 0; status.Code(err) != want || reached != (want == codes.OK) {
					t.Errorf("%s by %s: got %v, want %s; the handler was reached: %v", name, caller.name, err, want, reached)
				}
			}
		}
	}
}

func TestARefusalDoesNotTellWhetherTheNamespaceExists(t *testing.T) {
	s := startServer(t, false)
	for name, method := range everyMethod() {
		if method.Input().Fields().ByName("namespace") == nil {
			continue
		}
		_, declared := open(t.Context(), s.outside, method, "admin", "other")
		_, absent := open(t.Context(), s.outside, method, "admin", "absent")
		if status.Code(declared) != codes.PermissionDenied || strings.Replace(declared.Error(), "other", "absent", 1) != absent.Error() {
			t.Errorf("%s: %v, but %v", name, declared, absent)
		}
	}
}

func TestHealthAndReflectionAreOpenAndAnUnlistedMethodIsNot(t *testing.T) {
	s := startServer(t, false)
	must(grpc_health_v1.NewHealthClient(s.outside).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
	reflecting := must(grpc_reflection_v1.NewServerReflectionClient(s.outside).ServerReflectionInfo(t.Context()))
	_ = reflecting.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}})
	must(reflecting.Recv())

	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "bearer admin")
	err := s.service.Invoke(ctx, ours+"GatewayService/Forgotten", &emptypb.Empty{}, &emptypb.Empty{})
	if status.Code(err) != codes.PermissionDenied || s.reached.Load() > 0 {
		t.Errorf("got %v", err)
	}
}

func TestAWatchEndsWhenItsTokenLosesItsRole(t *testing.T) {
	s, watch := startServer(t, true), everyMethod()["GatewayService/WatchLoop"]
	streams := map[string]grpc.ClientStream{}
	for _, token := range []string{"viewer", "approver", "admin"} {
		streams[token] = must(open(t.Context(), s.outside, watch, token, ""))
	}
	ends := func(token string, want codes.Code) {
		t.Helper()
		if err := streams[token].RecvMsg(&emptypb.Empty{}); status.Code(err) != want {
			t.Fatalf("the %s's watch ended with %v, want %s", token, err, want)
		}
	}
	s.declare(t, "admin", "viewer")
	ends("approver", codes.Unauthenticated)
	// It is still known, in the other namespace.
	s.declare(t, "admin")
	ends("viewer", codes.PermissionDenied)
	_ = s.outside.Close()
	if err := streams["admin"].RecvMsg(&emptypb.Empty{}); status.Code(err) != codes.Canceled && status.Code(err) != codes.Unavailable {
		t.Fatalf("the admin's watch did not last: %v", err)
	}
}

func TestAStrangersRequestIsNotEvenRead(t *testing.T) {
	s := startServer(t, false)
	// Read, it would be refused for its size.
	err := s.outside.Invoke(t.Context(), ours+"GatewayService/Submit", wrapperspb.Bytes(make([]byte, 5<<20)), &emptypb.Empty{})
	if status.Code(err) != codes.Unauthenticated {
		t.Errorf("got %v", err)
	}
}
