package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	eventsPerMessage = 100
	// heartbeat is how often a quiet feed sends its cursor, which also keeps proxies from hanging up.
	heartbeat = 15 * time.Second
)

func (g *gateway) WatchLoop(request *servicev1.WatchLoopRequest, stream grpc.ServerStreamingServer[servicev1.WatchLoopResponse]) error {
	ref, err := refOf(request)
	if err != nil {
		return err
	}
	// A submitter needs the inputs as they were, to run the gates again.
	mayNotSee := access.Require(stream.Context(), ref.Namespace, tenancy.Submitter) != nil
	sent := request.GetAfterSeq()
	var sendErr error
	err = g.Log.Watch(stream.Context(), ref, func(state *loop.State, events []*eventsv1.Event) bool {
		if sent > state.Seq {
			sendErr = rpc.BadField("after_seq", "the loop has only %d events; give the seq of the last that you saw, or 0", state.Seq)
			return false
		}
		unsent := events[sent:]
		if mayNotSee {
			unsent = withoutPrivate(unsent)
		}
		for ; len(unsent) > eventsPerMessage && sendErr == nil; unsent = unsent[eventsPerMessage:] {
			sendErr = stream.Send(&servicev1.WatchLoopResponse{Events: unsent[:eventsPerMessage]})
		}
		if sendErr == nil {
			sendErr = stream.Send(&servicev1.WatchLoopResponse{Events: unsent, Loop: g.view(ref, state)})
		}
		sent = state.Seq
		more := sendErr == nil && !state.Ended() && (state.Escalation == nil || !request.GetUntilSettled())
		if more {
			letEventsGather(stream.Context(), len(state.Stages))
		}
		return more
	})
	return cmp.Or(sendErr, named(ref, err))
}

// letEventsGather spaces out a long pipeline's messages. Each holds every stage,
// so one for each event would cost the square of the stages.
func letEventsGather(ctx context.Context, stages int) {
	const few, perStage = 20, time.Millisecond
	if stages > few {
		sleep.For(ctx, time.Duration(stages)*perStage)
	}
}

func (g *gateway) WatchEvents(request *servicev1.WatchEventsRequest, stream grpc.ServerStreamingServer[servicev1.WatchEventsResponse]) error {
	ctx := stream.Context()
	namespace, err := namespaceOf(request)
	if err := cmp.Or(err, checkFields(request), checkTypes(request.GetTypes())); err != nil {
		return err
	}
	position, err := g.Log.Head(ctx, namespace)
	if err != nil {
		return err
	}
	if request.GetCursor() != "" {
		start, err := g.Log.Start(ctx)
		if err != nil {
			return err
		}
		after, err := strconv.ParseUint(request.GetCursor(), 10, 64)
		if err != nil || after > max(position, start-1) {
			return rpc.BadField("cursor", `%.40q is no cursor of this namespace's feed; give one that it sent, "0" for all events, or none for new ones`, request.GetCursor())
		}
		position = after
	}
	feed, err := g.Log.OpenFeed(ctx, namespace, position)
	if err != nil {
		return err
	}
	defer feed.Close(ctx)
	var events []*servicev1.LoopEvent
	for {
		if err := stream.Send(&servicev1.WatchEventsResponse{Events: events, Cursor: strconv.FormatUint(position, 10)}); err != nil {
			return err
		}
		events = nil
		for due := time.Now().Add(heartbeat); len(events) == 0 && time.Now().Before(due); {
			transition, err := feed.Next(ctx, time.Until(due))
			if errors.Is(err, eventlog.ErrIdle) {
				break
			} else if err != nil {
				return err
			}
			events, position = wanted(request, transition), transition.Position
		}
	}
}

func wanted(filter *servicev1.WatchEventsRequest, transition eventlog.Transition) (events []*servicev1.LoopEvent) {
	for _, event := range withoutPrivate(transition.Events) {
		kind := ""
		if field := event.ProtoReflect().WhichOneof(eventKinds()); field != nil {
			kind = field.TextName()
		}
		if (len(filter.GetPhases()) == 0 || slices.Contains(filter.GetPhases(), event.GetPhase())) &&
			(len(filter.GetTypes()) == 0 || slices.Contains(filter.GetTypes(), kind)) {
			events = append(events, &servicev1.LoopEvent{LoopId: transition.Ref.ID, Type: kind, Event: event})
		}
	}
	return events
}

func eventKinds() protoreflect.OneofDescriptor {
	return new(eventsv1.Event).ProtoReflect().Descriptor().Oneofs().ByName("kind")
}

func eventTypes() []string {
	fields := eventKinds().Fields()
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).TextName()
	}
	return names
}

func checkTypes(types []string) error {
	known := eventTypes()
	for _, name := range types {
		if !slices.Contains(known, name) {
			return rpc.BadField("types", "%.60q is no type of event; use one of %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}
