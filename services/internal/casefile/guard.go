package casefile

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

type compiledGuard struct {
	pattern *regexp.Regexp
	err     error
}

// Every task of every loop meets the same guards.
var compiledGuards, _ = lru.New[string, compiledGuard](4096) // it refuses only a size below one

// CompileGuard returns a guard's pattern, or why it cannot serve and what to do.
func CompileGuard(pattern string) (*regexp.Regexp, error) {
	guard, known := compiledGuards.Get(pattern)
	if !known {
		guard.pattern, guard.err = compileGuard(pattern)
		compiledGuards.Add(pattern, guard)
	}
	return guard.pattern, guard.err
}

func compileGuard(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf(`it is no RE2 pattern (%s: %.80s); put \ before a literal ( [ * + or ?, and use no look-around`, fault.Code, fault.Expr)
	} else if err != nil {
		return nil, err
	}
	if compiled.MatchString("") && compiled.MatchString("\x00") {
		return nil, errors.New("it matches every line; make it name the mistake")
	}
	return compiled, nil
}

// Binds reports whether a case of one domain binds work in another. One that names no domain binds all.
func Binds(caseDomain, workDomain string) bool {
	return caseDomain == "" || strings.EqualFold(caseDomain, workDomain)
}
