package evidence

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// mask hides the secrets in what verdicts quote: they are shown, and kept in etapas.json.
// Other details are left alone, since later gates read them.
func mask(verdicts []*eventsv1.Verdict, masker *secret.Masker) {
	for _, verdict := range verdicts {
		for _, finding := range verdict.GetFindings() {
			finding.Message = masker.Text(finding.GetMessage())
		}
		if details := verdict.GetDetails().GetFields(); details["output"] != nil {
			details["output"] = structpb.NewStringValue(masker.Text(details["output"].GetStringValue()))
		}
	}
}
