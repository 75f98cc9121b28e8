package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

// pairs reads a flag's name=value arguments. Only the first "=" parts them.
func pairs(flag string, args []string) (map[string]string, error) {
	values := map[string]string{}
	for _, arg := range args {
		name, value, found := strings.Cut(arg, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, fmt.Errorf("--%s %.60q has no name and value; write --%s NAME=VALUE", flag, arg, flag)
		}
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("--%s %s is given twice; keep one", flag, name)
		}
		if err := checkText("--"+flag, arg); err != nil {
			return nil, err
		}
		values[name] = value
	}
	return values, nil
}

func checkText(what, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not UTF-8 text; set the terminal to UTF-8, or pass a file with --input NAME=@PATH", what)
	}
	return nil
}

// selection is the flags that choose many loops.
type selection struct {
	statuses, causes, labels []string
}

func (s *selection) bind(command *cobra.Command) {
	command.Flags().StringSliceVar(&s.statuses, "status", nil, "select loops with this `status`: running, escalated, completed, failed, cancelled")
	command.Flags().StringSliceVar(&s.causes, "cause", nil, "select loops escalated for this `cause`: one that list shows, or all of retries_exhausted, blocked, budget, approval or infrastructure")
	command.Flags().StringArrayVar(&s.labels, "label", nil, "select loops with this label, as `key=value`")
}

func (s *selection) given() bool {
	return len(s.statuses)+len(s.causes)+len(s.labels) > 0
}

func (s *selection) request() (request *servicev1.ListLoopsRequest, err error) {
	request = &servicev1.ListLoopsRequest{}
	if request.Statuses, err = enums[eventsv1.Status]("status", s.statuses); err != nil {
		return nil, err
	}
	var reasons []string
	for _, name := range s.causes {
		reason, _, _ := strings.Cut(name, ":")
		reasons = append(reasons, reason)
	}
	if request.Reasons, err = enums[eventsv1.Reason]("cause", reasons); err != nil {
		return nil, err
	}
	request.Labels, err = pairs("label", s.labels)
	return request, err
}

// admits finishes what request began: the engine selects by reason, and knows no narrower cause.
func (s *selection) admits(view *servicev1.Loop) bool {
	return len(s.causes) == 0 || slices.ContainsFunc(s.causes, func(name string) bool {
		name = strings.ToLower(strings.TrimSpace(name))
		return name == etapas.Word(view.GetEscalation().GetReason()) || name == escalation.CauseOf(view)
	})
}

// labelFlags repeats the labels, for a suggested command.
func (s *selection) labelFlags() (flags string) {
	for _, label := range s.labels {
		flags += " --label " + progress.Quote(label)
	}
	return flags
}

func enums[E interface {
	~int32
	protoreflect.Enum
}](flag string, words []string) ([]E, error) {
	byWord := map[string]E{}
	var known []string
	for value := E(1); etapas.Word(value) != ""; value++ {
		byWord[etapas.Word(value)], known = value, append(known, etapas.Word(value))
	}
	var values []E
	for _, word := range words {
		value, ok := byWord[strings.ToLower(strings.TrimSpace(word))]
		if !ok {
			return nil, fmt.Errorf("--%s %q is unknown; use %s", flag, word, strings.Join(known, ", "))
		}
		values = append(values, value)
	}
	return values, nil
}
