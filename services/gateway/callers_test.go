package gateway

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func TestOnlyTheGatesGroupGivesAVerdictUnderItsOwnName(t *testing.T) {
	n := newTenant(t).declare(operatorsAgent)
	// Each of these spellings is a valid option.
	for _, group := range []string{"legal", "[legal]", "' legal '", "7"} {
		id, _ := n.accepted(stageWith("file: {path: out.md}, approval: {by: "+group+"}"), "", nil)
		n.block(id)
		digest := n.state(id).Stage("a").Digest
		approve := func(token string) error {
			return callAs(n, token, servicev1.GatewayService_Approve_FullMethodName, n.Approve,
				&servicev1.ApproveRequest{Id: id, Stage: "a", Digest: digest, Override: true, By: "lawyer, honestly"})
		}
		for _, token := range []string{"approver", "admin"} {
			n.want(approve(token), codes.PermissionDenied, "group")
			n.want(callAs(n, token, servicev1.GatewayService_Reject_FullMethodName, n.Reject, &servicev1.RejectRequest{Id: id, Stage: "a", Digest: digest}),
				codes.PermissionDenied, "group")
		}
		n.want(approve("lawyer"), codes.OK)
		if by := n.state(id).Stage("a").Approval.GetBy(); by != "lawyer" {
			t.Errorf("it was approved by %q", by)
		}
	}
}
