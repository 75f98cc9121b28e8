package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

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

// readVariables gives each flag that was left out the value of its AGENTLOOP_ variable.
func readVariables(flags *pflag.FlagSet) (err error) {
	wanted := map[string]string{"bool": "true or false", "int": "a whole number", "duration": "a number with a unit, such as 15s"}
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "AGENTLOOP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		text := os.Getenv(variable)
		if flag.Value.Type() != "string" {
			text = strings.TrimSpace(text)
		}
		if text != "" && !flag.Changed && flag.Name != "help" && flags.Set(flag.Name, text) != nil {
			err = cmp.Or(err, fmt.Errorf("%s is %q; use %s", variable, text, wanted[flag.Value.Type()]))
		}
	})
	return err
}

// moment reads a time, in the local zone unless it names one, or an age.
func moment(flag, text string, now time.Time) (*timestamppb.Timestamp, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), now.Location()); err == nil {
			if layout == time.DateOnly && flag == "until" {
				at = at.AddDate(0, 0, 1)
			}
			return timestamppb.New(at), nil
		}
	}
	if count, inDays := strings.CutSuffix(strings.ToLower(text), "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return timestamppb.New(now.AddDate(0, 0, -int(days))), nil
		}
	} else if age, err := time.ParseDuration(count); err == nil && age >= 0 {
		return timestamppb.New(now.Add(-age)), nil
	}
	return nil, fmt.Errorf("--%s %.60q is no time; write 2026-01-31, \"2026-01-31 09:00\", 2026-01-31T09:00:00Z, or an age like 90m or 7d", flag, text)
}
