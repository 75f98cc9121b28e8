package eventlog

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// A subject is loops.<next>.<pool>.<namespace>.<id>. These are the values of
// <next> that name no service.
const (
	nextTask   = "task"
	nextTimer  = "timer"
	nextPerson = "person"
	nextNobody = "none"
	nextEnded  = "ended"
	// nextKept carries a loop's history past a trim. In place of a pool it has the loop's quiet <next>.
	nextKept = "kept"
	noPool   = "-"
)

func next(kind loop.StepKind) string {
	switch kind {
	case loop.Learn:
		return "learn"
	case loop.Plan:
		return "plan"
	case loop.Verify, loop.Split:
		return "verify"
	case loop.Compress:
		return "compress"
	default:
		return nextTask
	}
}

func (r Ref) subject(next, pool string) string {
	return strings.Join([]string{"loops", next, pool, token(r.Namespace), token(r.ID)}, ".")
}

// filter covers a loop's messages. Every append must name exactly this string
// in its compare-and-set: replicas compare it literally.
func (r Ref) filter() string {
	return r.subject("*", "*")
}

func (r Ref) wakeSubject(state *loop.State, step loop.Step) string {
	switch who := next(step.Kind); {
	case step.BackingOff():
		return r.subject(nextTimer, noPool)
	case who == nextTask:
		return r.subject(who, token(state.PoolOf(&step)))
	default:
		return r.subject(who, noPool)
	}
}

func quiet(state *loop.State) string {
	switch {
	case state.Ended():
		return nextEnded
	case state.Escalation != nil:
		return nextPerson
	default:
		return nextNobody
	}
}

// standing returns a subject's <next>, or for a history, what that would be.
func standing(subject string) string {
	tokens := strings.SplitN(subject, ".", 4)
	if tokens[1] == nextKept {
		return tokens[2]
	}
	return tokens[1]
}

// token makes any text one token of a subject, reversibly.
func token(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b == '-' || b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

// refOf reads the last two tokens of a subject.
func refOf(subject string) (ref Ref, err error) {
	tokens := strings.Split(subject, ".")
	if len(tokens) != 5 {
		return ref, fmt.Errorf("%q is not the subject of a loop", subject)
	}
	if ref.Namespace, err = url.PathUnescape(tokens[3]); err != nil {
		return ref, err
	}
	ref.ID, err = url.PathUnescape(tokens[4])
	return ref, err
}
