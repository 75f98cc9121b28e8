package casefile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// The folders of the two types of case.
const (
	NegativeFolder = "negative-cases"
	PositiveFolder = "positive-cases"
)

// maxName is the longest name that common file systems take, in bytes.
const maxName = 255

// Folders returns the folders that hold cases, in order of name.
func Folders() []string {
	return []string{NegativeFolder, PositiveFolder}
}

// FolderOf returns the folder of a type, or nothing if it is none.
func FolderOf(caseType eventsv1.CaseType) string {
	if word, ok := types[caseType]; ok {
		return word[0] + "-cases"
	}
	return ""
}

// TypeAt returns the type that a file's folder gives it, or zero.
func TypeAt(file string) eventsv1.CaseType {
	for caseType := range types {
		if path.Base(path.Dir(file)) == FolderOf(caseType) {
			return caseType
		}
	}
	return 0
}

// IsCaseName leaves out what macOS and Emacs put beside a file.
func IsCaseName(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && !strings.HasPrefix(name, "._") && !strings.HasPrefix(name, ".#")
}

// CheckPath accepts only a path like "negative-cases/CASE-001-x.md", which is
// then safe to join to a memory folder.
func CheckPath(file string) error {
	folder, name, _ := strings.Cut(file, "/")
	switch {
	case !utf8.ValidString(file) || strings.ContainsFunc(file, unicode.IsControl):
		return errors.New("its name is not plain UTF-8 text; rename it")
	case !slices.Contains(Folders(), folder) || strings.ContainsAny(name, `/\`):
		return fmt.Errorf("it does not lie directly in %s/ or %s/; name it like %[1]s/CASE-001-slug.md", NegativeFolder, PositiveFolder)
	case !IsCaseName(name):
		return errors.New(`its name must end in .md, and not begin with "._" or ".#"; rename it`)
	case max(len(name), len(norm.NFC.String(name))) > maxName:
		return fmt.Errorf("its name is over %d bytes long; shorten it", maxName)
	}
	return nil
}

// CheckText accepts text that can serve as a case.
func CheckText(text string, maxBytes int64) error {
	if int64(len(text)) > maxBytes {
		return fmt.Errorf("it is over the limit of %s for a case file; shorten it, or have limits.case raised on the server", humanize.IBytes(uint64(maxBytes)))
	}
	if _, err := Parse([]byte(text)); err != nil {
		return fmt.Errorf(`%w; start it with a line like "# Case: what happened"`, err)
	}
	return nil
}

// PathKey is equal for paths that are one file on macOS: those that differ only
// in letter case, or in how accents are encoded.
func PathKey(file string) string {
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(file)))
}
