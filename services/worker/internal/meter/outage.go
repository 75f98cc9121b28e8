package meter

import (
	"errors"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Outage is a provider's failure, as opposed to the work's.
type Outage struct { //nolint:errname // the domain's word
	Cause string
	// RetryAfter is how long the provider asked to be left alone, if it said.
	RetryAfter time.Duration
	// Permanent says that only a person can mend it, as with a bad key.
	Permanent bool
	// Lasting says that it has outlasted all the tries of one task, though it may yet pass.
	Lasting bool
}

func (o *Outage) Error() string { return o.Cause }

var (
	errSpent     = errors.New("stopped by the budget")
	errWithdrawn = errors.New("the task was withdrawn")
)

// FaultKind says what kind of fault a task's error is.
func FaultKind(err error) servicev1.FaultKind {
	if outage, ok := errors.AsType[*Outage](err); ok && outage.Permanent {
		return servicev1.FaultKind_FAULT_KIND_PERMANENT
	} else if ok && outage.Lasting {
		return servicev1.FaultKind_FAULT_KIND_LASTING
	}
	if errors.Is(err, errSpent) {
		return servicev1.FaultKind_FAULT_KIND_BUDGET
	}
	return servicev1.FaultKind_FAULT_KIND_UNSPECIFIED
}
