package eventlog

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

// deaf loses the acknowledgement of every write to a loop.
type deaf struct{ jetstream.JetStream }

func (d deaf) PublishMsg(ctx context.Context, message *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	if _, err := d.JetStream.PublishMsg(ctx, message, options...); err != nil {
		return nil, err
	}
	return nil, nats.ErrTimeout
}

func TestEachEventIsObservedOnceDespiteRacesAndLostAcknowledgements(t *testing.T) {
	js := natstest.JetStream(t)
	for name, js := range map[string]jetstream.JetStream{"races": js, "lost": deaf{js}} {
		var mu sync.Mutex
		var heard []uint64
		logs := []*Log{open(t, js), open(t, js), open(t, js)}
		for _, log := range logs {
			log.Observe(func(_ context.Context, appended Appended) {
				mu.Lock()
				defer mu.Unlock()
				for _, event := range appended.Events() {
					heard = append(heard, event.GetSeq())
				}
			})
		}
		ref := Ref{"default", name}
		race(t, logs, ref, nil, func(int) loop.Input { return submit("goal", 1) })
		state := update(t, logs[0], ref, submit("goal", 1))
		race(t, logs, ref, loop.ErrStale, func(int) loop.Input { return learn(state) })
		if slices.Sort(heard); !slices.Equal(heard, []uint64{1, 2, 3}) {
			t.Errorf("%s: observed %v", name, heard)
		}
	}
}
