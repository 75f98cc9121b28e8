package casefile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// Fault is something in a case that will not do what its writer meant.
type Fault struct {
	Line int
	// Fatal says that the case, or its guard, cannot be used.
	Fatal         bool
	Cause, Remedy string
}

// sighting is a line outside code, and whether it was taken as a field.
type sighting struct {
	line
	number int
	taken  bool
}

var (
	unfilled = lazy.Regexp(`^(?:\[[^\]]*\]|［[^］]*］|<[^<>]* [^<>]*>|(?i:yyyy.mm.dd|todo|tbd))[.。]?$`)
	badLine  = lazy.Regexp(`line (\d+)`)
)

// Unfilled reports whether a field still holds a template's placeholder.
func Unfilled(value string) bool { return unfilled().MatchString(value) }

// Faults checks a file. folder is the type that its place gives it, if any.
func Faults(content []byte, folder eventsv1.CaseType) []Fault {
	p := parser{watching: true}
	c, err := p.parse(content)
	if errors.Is(err, ErrNoTitle) {
		return []Fault{{1, true, err.Error(), `start it with a line like "# Case: what happened"`}}
	} else if err != nil {
		fault := Fault{1, true, "it is " + err.Error(), "save it as UTF-8, or remove it"}
		if found := badLine().FindStringSubmatch(err.Error()); found != nil {
			_, _ = fmt.Sscan(found[1], &fault.Line)
		}
		return []Fault{fault}
	}
	var faults []Fault
	if len(c.Do)+len(c.Dont)+len(c.Guards)+len(c.Banned) == 0 && (c.Key() == "" || c.Pattern+c.Artifact == "" && c.wasAdded()) {
		faults = append(faults, Fault{1, false, "it has no lessons", `add a line like "- Do: …" or "- Don't: …"`})
	}
	for _, seen := range p.sightings {
		if fault := seen.fault(c, folder); fault.Cause != "" {
			fault.Line = seen.number
			faults = append(faults, fault)
		}
	}
	return faults
}

func warning(remedy, format string, args ...any) Fault {
	return Fault{Cause: fmt.Sprintf(format, args...), Remedy: remedy}
}

func (s sighting) fault(c Case, folder eventsv1.CaseType) Fault {
	name := ""
	if s.label != noLabel {
		name = labels[s.label][0]
	}
	switch isGuard := s.label == guardLabel || s.label == proposedLabel; {
	case isGuard && s.taken && !isNothing(s.value):
		return guardFault(s.value)
	case s.label == domainLabel && domainOf[foldValue(s.value)] != "", s.label == typeLabel && Type(s.value) != 0 && (folder == 0 || Type(s.value) == folder):
	case (s.taken || s.label != noLabel) && Unfilled(s.value) && c.Key() == "", Unfilled(s.text) && !strings.ContainsAny(s.text, `",`) && c.Key() == "":
		return warning("fill it in, or remove the line", "%.60q is a template's placeholder", s.text)
	case s.label == dateLabel && s.value != "" && c.Date == "" && s.taken:
		if dayOrMonth().MatchString(s.value) {
			return warning("write it as YYYY-MM-DD", "the date %.40q is ambiguous, so it is left out", s.value)
		}
		return warning("write it as YYYY-MM-DD", "%.40q is no date", s.value)
	case s.label == typeLabel && s.taken && folder != 0 && Type(s.value) != folder:
		return warning("change the line, or move the file", "its Type is %.40s, but its folder makes it %s", s.value, types[folder][0])
	case s.label == typeLabel && !s.taken && s.value != "" && c.Type == 0 && (s.emphasis || s.bullet):
		return warning("write positive or negative", "the Type %.40q is not understood", s.value)
	case s.label == pinnedLabel && !s.taken && s.value != "":
		return warning("write true or false", "the Pinned value %.40q is not understood, so the case is not pinned", s.value)
	case !s.taken && (isGuard || s.label == bannedLabel || s.label == retiredLabel):
		return warning(fmt.Sprintf("write it on one line below the title, as \"- **%s:** %s\"", name, map[bool]string{true: "`pattern`", false: "…"}[isGuard]),
			"this %s line is read as text, and has no effect", name)
	case s.label == noLabel && c.isTyped():
		if meant := s.misspelling(); meant != "" {
			return warning(fmt.Sprintf("did you mean %q?", meant), "%.40q is no label, so the line is read as text", s.name)
		}
	}
	return Fault{}
}

var dayOrMonth = lazy.Regexp(`^\s*(?:0?[1-9]|1[0-2])[-/](?:0?[1-9]|1[0-2])[-/]\d{4}|^\s*\d\d?[-/.]\d\d?[-/.]\d\d\b`)

func guardFault(value string) Fault {
	pattern := insideCodeSpan(value)
	if _, err := CompileGuard(pattern); err != nil {
		at := strings.LastIndex(err.Error(), "; ")
		return Fault{Fatal: true, Cause: "the guard is unusable: " + err.Error()[:max(at, 0)], Remedy: strings.TrimPrefix(err.Error()[max(at, 0):], "; ")}
	}
	if quotation.FindString(value) == value && value[0] != '`' || len(value) > 2 && value[0] == '/' && strings.HasSuffix(value, "/") {
		return warning("put the pattern in backticks", "the marks round the guard are part of its pattern")
	}
	if value[0] != '`' && Unfilled(value) {
		return warning("fill it in, or put it in backticks if it is meant", "the guard %.60q looks like a template's placeholder", value)
	}
	return Fault{}
}

// lookAlikes are words in their own right, a letter away from a label.
var lookAlikes = []string{"data", "rate", "late", "gate", "dates", "types", "base", "cause", "cases", "font", "done", "content", "contest", "contact", "course", "sources", "planned", "required", "retried", "banner", "patterns", "lesson", "artifacts", "snippets", "triggers", "domains"}

// misspelling returns the label that the line's own is a slip for, if any.
func (s sighting) misspelling() string {
	typed := fold(s.name)
	if utf8.RuneCountInString(typed) < 3 || slices.Contains(lookAlikes, typed) {
		return ""
	}
	for _, known := range slices.Sorted(maps.Keys(labelOf)) {
		letters := utf8.RuneCountInString(known)
		if letters < 4 && len(known) == letters || letters < 3 {
			continue
		}
		distance := levenshtein.Distance(typed, known, nil)
		swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(typed))), slices.Sorted(slices.Values([]rune(known))))
		if distance == 1 || swapped || distance == 2 && letters > 8 {
			spellings := labels[labelOf[known]]
			return spellings[slices.IndexFunc(spellings, func(spelling string) bool { return fold(spelling) == known })]
		}
	}
	return ""
}
