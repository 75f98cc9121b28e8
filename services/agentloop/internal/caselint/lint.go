// Package caselint finds what is amiss with case files: in each one's text, in
// where it lies, and between them.
package caselint

import (
	"cmp"
	"path"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Finding is a fault in a file.
type Finding struct {
	// File is like "negative-cases/CASE-001-x.md" if Inside, and else a path as it was given.
	File   string
	Inside bool
	casefile.Fault
}

// Linter gathers findings. Its zero value needs only MaxCaseBytes.
type Linter struct {
	MaxCaseBytes int64
	// Checked counts the files.
	Checked  int
	findings []Finding
	// first holds the first file with each text, key and name.
	first map[string]string
}

// Findings returns them by file and line.
func (l *Linter) Findings() []Finding {
	slices.SortStableFunc(l.findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return l.findings
}

func (l *Linter) report(at Finding, fatal bool, cause, remedy string) {
	at.Fault = casefile.Fault{Line: 1, Fatal: fatal, Cause: cause, Remedy: remedy}
	l.findings = append(l.findings, at)
}

// Case checks the content of a file in memory.
func (l *Linter) Case(file string, content []byte) {
	l.check(Finding{File: file, Inside: true}, content)
}

func (l *Linter) check(at Finding, content []byte) {
	l.Checked++
	if int64(len(content)) > l.MaxCaseBytes {
		l.report(at, true, "it is over the limit of "+humanize.IBytes(uint64(l.MaxCaseBytes))+" for a case file", "shorten it, or raise limits.case")
		return
	}
	for _, fault := range casefile.Faults(content, casefile.TypeAt(at.File)) {
		at.Fault = fault
		l.findings = append(l.findings, at)
	}
	if starts := casefile.Starts(string(content)); len(starts) > 1 {
		at.Fault = casefile.Fault{Line: starts[1], Cause: "a second case begins here, and is read as part of the first", Remedy: "give it a file of its own"}
		l.findings = append(l.findings, at)
	}
	if other := l.earlier("name", casefile.PathKey(at.File), at.File); other != "" && at.Inside {
		l.report(at, false, "its name differs from "+other+" only in letter case or accents, which macOS and a server ignore", "rename one")
	}
	c, err := casefile.Parse(content)
	if err != nil || c.Retired != "" {
		return
	}
	c.Type = casefile.TypeAt(at.File)
	if other := l.earlier("text", c.Fingerprint(), at.File); other != "" {
		l.report(at, false, "it repeats "+other, "remove or retire one")
	} else if other := l.earlier("key "+path.Dir(at.File), c.Key(), at.File); other != "" {
		l.report(at, false, "its Source has the key of "+other+", so they count as one lesson", "remove one, or the Source line of the copy")
	}
}

// earlier returns the other file that had a value first, if any.
func (l *Linter) earlier(kind, value, file string) string {
	if l.first == nil {
		l.first = map[string]string{}
	}
	first := cmp.Or(l.first[kind+value], file)
	if l.first[kind+value] = first; first == file || value == "" {
		return ""
	}
	return first
}
