package story

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// Service returns who did an interval's work, or kept its wait.
func (i *Interval) Service() string {
	switch {
	case i.Kind == Agent, i.Kind == Run, i.Kind == CoolDown:
		return "worker"
	case i.Kind == BackOff, i.Task != nil:
		return "dispatcher"
	case (i.Kind == Service || i.Kind == Queue) && i.Phase == eventsv1.Phase_PHASE_EXECUTE:
		return "verifier"
	default:
		return services[i.Phase]
	}
}

var services = map[eventsv1.Phase]string{
	eventsv1.Phase_PHASE_UNSPECIFIED: "gateway", eventsv1.Phase_PHASE_LEARN: "memory", eventsv1.Phase_PHASE_PLAN: "planner",
	eventsv1.Phase_PHASE_EXECUTE: "dispatcher", eventsv1.Phase_PHASE_VERIFY: "verifier", eventsv1.Phase_PHASE_COMPRESS: "compressor",
}
