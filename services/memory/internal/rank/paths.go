package rank

import (
	"path"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// pathMark keeps a file's name apart from words, which cannot hold it.
	pathMark     = "/"
	maxPath      = 300
	maxExtension = 6
)

// eachPath emits the terms of whatever looks like a file's path: in a diff's
// header, a stack trace or prose.
func eachPath(text string, emit func(term string)) {
	// A diff's headers name files of any spelling, such as Dockerfile or 請求書.md.
	for rest := text; ; {
		var found bool
		if _, rest, found = strings.Cut(rest, "+++ b/"); !found {
			break
		}
		if file, _, _ := strings.Cut(rest, "\n"); len(file) <= maxPath && (!hasExtension(file) || strings.ContainsFunc(file, isOutsidePath)) {
			pathTerms(strings.TrimSpace(file), emit)
		}
	}
	for {
		dot := strings.IndexByte(text, '.')
		if dot < 0 {
			return
		}
		start, end := dot, dot
		for start > 0 && inPath(text[start-1]) {
			start--
		}
		for end < len(text) && inPath(text[end]) {
			end++
		}
		if file := strings.TrimRight(text[start:end], ".-"); len(file) <= maxPath && hasExtension(file) {
			pathTerms(file, emit)
		}
		text = text[end:]
	}
}

func inPath(c byte) bool {
	return c < utf8.RuneSelf && (scriptOf(rune(c)) == spaced || c == '.' || c == '/' || c == '-' || c == '\\')
}

func isOutsidePath(r rune) bool { return r >= utf8.RuneSelf || !inPath(byte(r)) }

// hasExtension tells cart.go from 1.25, e.g and System.Console.
func hasExtension(file string) bool {
	dot := strings.LastIndexByte(file, '.')
	extension := file[dot+1:]
	return dot > 1 && extension != "" && len(extension) <= maxExtension && unicode.IsLower(rune(extension[0])) && !strings.ContainsAny(extension, `/\`)
}

// pathTerms emits a file's name, and that with its folder's. Those are what a
// diff, a stack trace and a finding agree on.
func pathTerms(file string, emit func(term string)) {
	dir, name := path.Split(strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	emit(pathMark + name)
	// A diff puts a/ and b/ before every path.
	if folder := path.Base(dir); len(folder) > 1 {
		emit(pathMark + folder + "/" + name)
	}
}

// usualNames are found in most projects and many folders.
var usualNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`
		main index app lib mod init __init__ util utils common types config setup test tests conftest doc
		readme changelog license makefile go package package-lock cargo pom requirements pyproject
		out output result notes draft report answer summary`) {
		names[name] = true
	}
	return names
})

// pathSubstance says how far a term shows that two pieces of work touch one file.
func pathSubstance(term string) float64 {
	folder, name := path.Split(term)
	stem, _, _ := strings.Cut(name, ".")
	if folder == "" || usualNames()[stem] && (folder == pathMark || commonplaces()[strings.Trim(folder, "/")]) {
		return 0
	}
	return 1
}
