package main

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"regexp"
	"strings"
)

// example is a call from a bug report and the value it should return, both as Go source.
type example struct {
	call, want string
	function   string
}

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	wantWord = regexp.MustCompile(`(?i)\b(?:want|wanted|expected|should return):? +(.+)`)
)

// findExample reads the first call in backticks that is followed by a wanted value.
func findExample(report string) (example, bool) {
	for _, span := range codeSpan.FindAllStringSubmatchIndex(report, -1) {
		call, rest := report[span[2]:span[3]], report[span[1]:]
		function, wanted := calledFunction(call), wantWord.FindStringSubmatch(rest)
		if function == "" || wanted == nil {
			continue
		}
		if want := leadingValue(wanted[1]); want != "" {
			return example{call: call, want: want, function: function}, true
		}
	}
	return example{}, false
}

// calledFunction returns "" unless source calls a function or method by name.
func calledFunction(source string) string {
	if call, ok := parseExpr(source).(*ast.CallExpr); ok {
		switch function := call.Fun.(type) {
		case *ast.Ident:
			return function.Name
		case *ast.SelectorExpr:
			return function.Sel.Name
		}
	}
	return ""
}

// leadingValue returns the code span that text starts with, or else its fewest
// words that make a Go expression.
func leadingValue(text string) string {
	if span := codeSpan.FindStringSubmatch(text); span != nil && strings.HasPrefix(text, span[0]) {
		text = span[1]
		if parseExpr(text) != nil {
			return text
		}
	}
	words := strings.Split(text, " ")
	for i := range words {
		if value := strings.TrimRight(strings.Join(words[:i+1], " "), ".,;:"); parseExpr(value) != nil {
			return value
		}
	}
	return ""
}

// parseExpr returns nil if source is no expression.
func parseExpr(source string) ast.Expr {
	expr, err := parser.ParseExpr(source)
	if err != nil {
		return nil
	}
	return expr
}

// The test's names follow from the example alone, so every stage can find it,
// and two reports on one function don't collide.
func (e example) testName() string { return "TestReported" + e.tag() }
func (e example) testFile() string { return "reported_" + strings.ToLower(e.tag()) + "_test.go" }

func (e example) tag() string {
	sum := sha256.Sum256([]byte(e.call + e.want))
	return fmt.Sprintf("%s_%x", e.function, sum[:2])
}
