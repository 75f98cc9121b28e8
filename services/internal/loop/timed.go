package loop

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// Timed is a service's outcome, with when it began the step. It tells queue
// time from work time without an event of its own.
type Timed struct {
	Input
	Began time.Time
}

func (in Timed) decide(t *transition) error {
	first := len(t.events)
	err := in.Input.decide(t)
	if len(t.events) > first {
		t.events[first].Began = timestamppb.New(in.Began)
	}
	return err
}
