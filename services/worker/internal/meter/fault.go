package meter

import (
	"errors"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
)

var (
	errSpent     = errors.New("stopped by the budget")
	errWithdrawn = errors.New("the task was withdrawn")
)

// FaultKind says what kind of fault a task's error is.
func FaultKind(err error) servicev1.FaultKind {
	if met, ok := errors.AsType[*outage.Error](err); ok && met.Permanent {
		return servicev1.FaultKind_FAULT_KIND_PERMANENT
	} else if ok && met.Lasting {
		return servicev1.FaultKind_FAULT_KIND_LASTING
	}
	if errors.Is(err, errSpent) {
		return servicev1.FaultKind_FAULT_KIND_BUDGET
	}
	return servicev1.FaultKind_FAULT_KIND_UNSPECIFIED
}
