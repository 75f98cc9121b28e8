package loop

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// GuardVerdict is the gate named in a verdict on the guards of cases. One that passes is a warning.
const GuardVerdict = "guard"

// reading is a stage's first attempt with a case, or with the case withheld.
type reading struct {
	of                *eventsv1.Case
	onTrial, withheld bool
	// since is the seq at which the attempt began.
	since uint64
	// result is Pending until the attempt has Passed or Failed.
	result StageStatus
}

func readingsOf(plan *eventsv1.StagePlan, cases map[string]*eventsv1.Case) []reading {
	var readings []reading
	for _, file := range plan.GetCases() {
		readings = append(readings, reading{of: cases[file], onTrial: slices.Contains(plan.GetOnTrial(), file)})
	}
	for _, file := range plan.GetWithheld() {
		readings = append(readings, reading{of: cases[file], onTrial: true, withheld: true})
	}
	return readings
}

func (r reading) is(other reading) bool {
	return r.of.GetFile() == other.of.GetFile() && r.withheld == other.withheld
}

// read notes the cases that are new to the stage. An item has none: its stage speaks for it.
func (s *Stage) read(seq uint64) {
	s.readings = slices.Clip(s.readings)
	for _, planned := range s.planned {
		if planned.since = seq; !slices.ContainsFunc(s.readings, planned.is) {
			s.readings = append(s.readings, planned)
		}
	}
}

func (s *Stage) judgeReadings() {
	s.readings = slices.Clone(s.readings)
	for i, each := range s.readings {
		if each.result == Pending && slices.ContainsFunc(s.planned, each.is) {
			s.readings[i].result = s.Status
		}
	}
}

// Consulted returns the file of every case that a stage has been given, in order of name.
func (s *State) Consulted() []string {
	var files []string
	for i := range s.Stages {
		for _, each := range s.Stages[i].readings {
			if !each.withheld {
				files = append(files, each.of.GetFile())
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// unreported returns what became of each case, less what an escalation has said already.
func (s *State) unreported() map[string]*eventsv1.CaseUse {
	uses := map[string]*eventsv1.CaseUse{}
	useOf := func(file string) *eventsv1.CaseUse {
		if told := s.reported[file]; uses[file] == nil {
			uses[file] = &eventsv1.CaseUse{Seen: -told.GetSeen(), Stages: -told.GetStages(), Passed: -told.GetPassed(), Recurred: -told.GetRecurred()}
		}
		return uses[file]
	}
	for _, saved := range s.Cases() {
		useOf(saved.GetFile()).Seen++
	}
	judged := map[string][]reading{}
	for i := range s.Stages {
		for _, each := range s.Stages[i].readings {
			if each.result == Pending {
				continue
			}
			use := useOf(each.of.GetFile())
			judged[each.of.GetFile()] = append(judged[each.of.GetFile()], each)
			if !each.withheld {
				use.Stages++
				use.Passed += count(each.result == Passed)
				use.Recurred += count(s.recurred(s.Stages[i].Spec.GetId(), each))
			}
		}
	}
	for file, readings := range judged {
		if s.reported[file].GetVersion() == "" {
			countLoop(uses[file], readings)
		}
	}
	return uses
}

// countLoop counts a loop once, by how it first met the case. Its stages stand on one another, so they are one observation.
func countLoop(use *eventsv1.CaseUse, readings []reading) {
	first := slices.MinFunc(readings, func(a, b reading) int { return cmp.Compare(a.since, b.since) })
	failed := slices.ContainsFunc(readings, func(each reading) bool { return each.is(first) && each.result == Failed })
	one := &eventsv1.Loops{Total: 1, Clean: count(!failed)}
	switch use.Version = first.of.GetVersion(); {
	case first.withheld:
		use.Withheld = one
	case first.onTrial:
		use.Given = one
	default:
		use.Usual = one
	}
}

// recurred reports whether Compress put a later failure of the stage down to the case that it had read.
func (s *State) recurred(stage string, read reading) bool {
	return slices.ContainsFunc(s.Saved, func(saved *eventsv1.SavedCase) bool {
		return saved.GetFile() == read.of.GetFile() && saved.GetFailure() > read.since &&
			slices.ContainsFunc(s.Failures, func(failure Failure) bool { return failure.Seq == saved.GetFailure() && failure.Stage == stage })
	})
}

func count(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// AddUses returns total with some reports added, and changes none of them. A
// report on another version of a case starts its counts of loops anew.
func AddUses(total map[string]*eventsv1.CaseUse, reports ...map[string]*eventsv1.CaseUse) map[string]*eventsv1.CaseUse {
	if !slices.ContainsFunc(reports, func(report map[string]*eventsv1.CaseUse) bool { return len(report) > 0 }) {
		return total
	}
	sums := make(map[string]*eventsv1.CaseUse, len(total))
	maps.Copy(sums, total)
	for _, report := range reports {
		for file, more := range report {
			old := sums[file]
			sum := &eventsv1.CaseUse{
				Seen: old.GetSeen() + more.GetSeen(), Stages: old.GetStages() + more.GetStages(), Passed: old.GetPassed() + more.GetPassed(),
				Recurred: old.GetRecurred() + more.GetRecurred(), Version: cmp.Or(more.GetVersion(), old.GetVersion()),
			}
			if sum.GetVersion() != old.GetVersion() {
				old = nil
			}
			sum.Usual = addLoops(old.GetUsual(), more.GetUsual())
			sum.Given, sum.Withheld = addLoops(old.GetGiven(), more.GetGiven()), addLoops(old.GetWithheld(), more.GetWithheld())
			sums[file] = sum
		}
	}
	return sums
}

func addLoops(a, b *eventsv1.Loops) *eventsv1.Loops {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &eventsv1.Loops{Total: a.GetTotal() + b.GetTotal(), Clean: a.GetClean() + b.GetClean()}
}
