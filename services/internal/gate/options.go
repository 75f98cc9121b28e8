package gate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// OptionError is a mistake in how a gate is configured.
type OptionError struct {
	// Option is empty if the problem is with the gate as a whole.
	Option string
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *OptionError) Error() string {
	if e.Option == "" {
		return e.Problem
	}
	return e.Option + ": " + e.Problem
}

// options hands a kind its options, so that one function both validates and
// configures. A reader returns its default for an option that is absent, wrong,
// or a template not rendered yet. An option that no reader asks for is unknown.
type options struct {
	kind  string
	given map[string]*structpb.Value
	// values is nil while validating.
	values   *render.Values
	anywhere bool
	known    []string
	problem  *OptionError
	// templates are those met while validating.
	templates []string
	// choices is nil except in Options.
	choices map[string][]string
}

type renderer func(render.Values, string) (string, error)

func (o *options) refuse(name, format string, args ...any) {
	if o.problem == nil {
		o.problem = &OptionError{Option: name, Problem: fmt.Sprintf(format, args...)}
	}
}

// firstProblem puts a misspelt option before the missing one that it was meant to be.
func (o *options) firstProblem() error {
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		if !slices.Contains(o.known, name) {
			hint := suggest(name, "its options are", o.known)
			return &OptionError{Option: name, Problem: fmt.Sprintf("the %s gate has no option %q; %s", o.kind, name, hint)}
		}
	}
	if o.problem != nil {
		return o.problem
	}
	return nil
}

func (o *options) has(name string) bool {
	return isSet(o.given[name])
}

func (o *options) require(name, example string) {
	if !o.has(name) {
		o.refuse("", "the %s gate needs %q, as in {%s: %s}", o.kind, name, name, example)
	}
}

// list returns an option's texts. With a nil renderer they are no templates.
func (o *options) list(name string, fill renderer) []string {
	o.known = append(o.known, name)
	if !o.has(name) {
		return nil
	}
	items := []*structpb.Value{o.given[name]}
	if list := o.given[name].GetListValue(); list != nil {
		items = list.GetValues()
	}
	var texts []string
	for _, item := range items {
		text, ok := scalarText(item)
		var err error
		switch {
		case !ok:
			o.refuse(name, "must be text; put the value in quotes")
			continue
		case fill == nil || !render.IsTemplate(text):
		case o.values == nil:
			if err = render.Check(text); err == nil {
				o.templates = append(o.templates, text)
				continue
			}
		default:
			text, err = fill(*o.values, text)
		}
		switch {
		case err != nil:
			o.refuse(name, "%v", err)
		case text == "":
			o.refuse(name, "is empty; give it a value, or leave it out")
		default:
			texts = append(texts, text)
		}
	}
	return texts
}

func (o *options) one(name string, fill renderer) string {
	texts := o.list(name, fill)
	if list := o.given[name].GetListValue(); list != nil && len(list.GetValues()) != 1 {
		o.refuse(name, "takes one value, not a list")
	}
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

func isSet(value *structpb.Value) bool {
	_, null := value.GetKind().(*structpb.Value_NullValue)
	return value.GetKind() != nil && !null
}

func scalarText(value *structpb.Value) (string, bool) {
	switch value.GetKind().(type) {
	case *structpb.Value_StringValue:
		return value.GetStringValue(), true
	case *structpb.Value_NumberValue:
		return strconv.FormatFloat(value.GetNumberValue(), 'f', -1, 64), true
	case *structpb.Value_BoolValue:
		return strconv.FormatBool(value.GetBoolValue()), true
	default:
		return "", false
	}
}

// Templates returns the texts among a gate's options that are filled in.
func Templates(spec *eventsv1.Gate) []string {
	options := &options{kind: spec.GetKind(), given: spec.GetOptions().GetFields()}
	kinds[spec.GetKind()].build(options)
	return options.templates
}

// Options returns the options of a kind of gate, each with its choices if it has any.
func Options(kind string) map[string][]string {
	options := &options{kind: kind, known: []string{poolOption}, choices: map[string][]string{}}
	kinds[kind].build(options)
	all := map[string][]string{}
	for _, name := range options.known {
		all[name] = options.choices[name]
	}
	return all
}
