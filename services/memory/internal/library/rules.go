package library

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// newestProposals keeps a plan small, since any mended failure may propose a guard.
const newestProposals = 50

// rules are the cases that bind a stage whatever their rank.
type rules struct {
	pinned, guarding []*Entry
	// proposing is newest first.
	proposing []*Entry
	warnings  []string
}

func (v *View) findRules() (found rules) {
	for _, each := range v.cases {
		entry := &each.entry
		if entry.Retired != "" {
			continue
		}
		if entry.Pinned {
			found.pinned = append(found.pinned, entry)
		}
		if len(entry.Guards) > 0 {
			found.guarding, found.warnings = append(found.guarding, entry), append(found.warnings, each.guardWarnings()...)
		}
		if len(entry.Proposed) > 0 {
			found.proposing = append(found.proposing, entry)
		}
	}
	slices.SortFunc(found.proposing, func(a, b *Entry) int { return cmp.Or(cmp.Compare(b.Date, a.Date), cmp.Compare(b.File, a.File)) })
	return found
}

func (r *record) findGuardWarnings() (warnings []string) {
	for _, pattern := range r.entry.Guards {
		if _, err := casefile.CompileGuard(pattern); err != nil {
			warnings = append(warnings, fmt.Sprintf("the guard of %s is not enforced: %v", r.entry.File, err))
		}
	}
	return warnings
}

func (r rules) pinnedIn(domain string) (files []string) {
	for _, entry := range r.pinned {
		if casefile.Binds(entry.Domain, domain) {
			files = append(files, entry.File)
		}
	}
	return files
}

// Guards returns every guard of a domain, or of all, and of its proposed ones the newest and those of the given files.
func (v *View) Guards(domain string, all bool, given []string) (guards []*eventsv1.Guard) {
	add := func(entry *Entry, patterns []string, proposed bool) {
		for _, pattern := range patterns {
			guards = append(guards, &eventsv1.Guard{Pattern: pattern, Proposed: proposed, Case: entry.Reference()})
		}
	}
	for _, entry := range v.rules().guarding {
		if all || casefile.Binds(entry.Domain, domain) {
			add(entry, entry.Guards, false)
		}
	}
	enforced := len(guards)
	for _, entry := range v.rules().proposing {
		if casefile.Binds(entry.Domain, domain) && (len(guards)-enforced < newestProposals || slices.Contains(given, entry.File)) {
			add(entry, entry.Proposed, true)
		}
	}
	return guards
}

// Reference names the case in an event or an answer.
func (e *Entry) Reference() *eventsv1.Case {
	return &eventsv1.Case{File: e.File, Type: e.Type, Title: e.Title}
}
