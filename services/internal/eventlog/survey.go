package eventlog

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Surveyor tells what is unfinished in the whole log. It reads each message's
// subject once, and remembers only open loops. It is not safe for concurrent use.
type Surveyor struct {
	log             *Log
	start, position uint64
	open            map[Ref]openLoop
	// tasks counts all that each pool was ever given, which is the backlog of one that was never opened.
	tasks   map[Pool]uint64
	cursors map[string]*cursor
}

type openLoop struct {
	escalated bool
	// Escalation is zero until the loop has been read.
	Escalation
}

// Escalation is a loop's wait for a person.
type Escalation struct {
	Reason eventsv1.Reason
	Since  time.Time
}

// Survey is the log at one moment.
type Survey struct {
	// Namespaces are all that have had a loop.
	Namespaces map[string]*Census
	Backlogs   []Backlog
}

// Census is a namespace's unfinished loops.
type Census struct {
	Running     int
	Escalations []Escalation
}

// Surveyor returns one that has read nothing yet.
func (l *Log) Surveyor() *Surveyor {
	return &Surveyor{log: l, open: map[Ref]openLoop{}, tasks: map[Pool]uint64{}, cursors: map[string]*cursor{}}
}

// Survey catches up and reports. If ctx ends first, the next call goes on from
// there. manned says whether a pool has a worker.
func (s *Surveyor) Survey(ctx context.Context, manned func(Pool) bool) (Survey, error) {
	if err := s.catchUp(ctx); err != nil {
		return Survey{}, err
	}
	namespaces, err := s.census(ctx)
	if err != nil {
		return Survey{}, err
	}
	backlogs, err := s.backlogs(ctx, manned)
	return Survey{namespaces, backlogs}, err
}

func (s *Surveyor) catchUp(ctx context.Context) error {
	const everything = "loops.>"
	head, err := s.log.leadersHead(ctx, everything)
	if err != nil {
		return err
	}
	start, err := s.log.Start(ctx)
	if err != nil {
		return err
	}
	if head < s.position || start != s.start {
		*s = *s.log.Surveyor()
		s.start = start
	}
	if head == s.position {
		return nil
	}
	feed, err := s.log.openFeed(ctx, everything, s.position, true)
	if err != nil {
		return err
	}
	defer feed.Close(ctx)
	for s.position < head {
		message, err := feed.messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		about, err := message.Metadata()
		if err != nil {
			return err
		}
		s.note(message.Subject())
		s.position = about.Sequence.Stream
	}
	return nil
}

func (s *Surveyor) note(subject string) {
	ref, err := refOf(subject)
	if err != nil {
		return
	}
	s.open[ref] = openLoop{escalated: standing(subject) == nextPerson}
	switch standing(subject) {
	case nextEnded:
		delete(s.open, ref)
	case nextTask:
		name, _ := url.PathUnescape(strings.SplitN(subject, ".", 4)[2]) // token made it
		s.tasks[Pool{ref.Namespace, name}]++
	}
}

func (s *Surveyor) census(ctx context.Context) (map[string]*Census, error) {
	names, err := s.log.Namespaces(ctx)
	if err != nil {
		return nil, err
	}
	all := map[string]*Census{}
	for _, name := range names {
		all[name] = &Census{}
	}
	for ref, open := range s.open {
		if open.escalated && open.Since.IsZero() {
			state, err := s.log.Load(ctx, ref)
			if err != nil && !errors.Is(err, loop.ErrNotFound) {
				return nil, err
			}
			if open = (openLoop{}); err == nil && state.Escalation != nil {
				open = openLoop{true, Escalation{state.Escalation.GetReason(), state.EscalatedAt}}
			}
			s.open[ref] = open
		}
		switch census := all[ref.Namespace]; {
		case census == nil:
		case open.escalated:
			census.Escalations = append(census.Escalations, open.Escalation)
		default:
			census.Running++
		}
	}
	return all, nil
}
