// Package checkout takes a snapshot from a git repository, so that a workspace needs no credential.
package checkout

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Rule allows the repositories that match a pattern.
type Rule struct {
	// Pattern is as Pattern returns it.
	Pattern            string
	Username, Password string
}

// Nothing that a server could read as another path: no escape, no dots alone, no query.
var plainPath = regexp.MustCompile(`^(/[\pL\pN_~+@*-][\pL\pN_~+@*. -]*|/\.[\pL\pN_*-][\pL\pN_*.-]*)+$`)

// Pattern returns the form in which addresses are compared. A * stands for any part of one name.
func Pattern(address string) (string, error) {
	if strings.HasPrefix(address, "/") {
		address = "file://" + address
	}
	parsed, err := url.Parse(strings.TrimSuffix(address, "/"))
	switch {
	case err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" && parsed.Scheme != "file":
		return "", errors.New("a server fetches only https://, http:// and file:// addresses; write it like https://git.example.com/team/shop")
	case parsed.User != nil:
		return "", errors.New("the address holds a login, which the log would keep; leave that to the namespace's `repositories`")
	case strings.ContainsAny(address, `?#%\`) || !plainPath.MatchString(parsed.Path) || (parsed.Host == "") != (parsed.Scheme == "file") || strings.Contains(parsed.Host, "*"):
		return "", errors.New("the address is not a plain host and path; write it like https://git.example.com/team/shop")
	}
	if parsed.Scheme != "file" {
		parsed.Path = strings.TrimSuffix(parsed.Path, ".git")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + parsed.Path, nil
}

// Match returns the first rule that allows an address, or nil.
func Match(rules []Rule, address string) (*Rule, error) {
	wanted, err := Pattern(address)
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		// An IPv6 host has brackets, which are no glob.
		if matches, _ := path.Match(strings.ReplaceAll(rule.Pattern, "[", `\[`), wanted); matches {
			return &rule, nil
		}
	}
	return nil, nil
}

var unfitRef = regexp.MustCompile(`^[-+/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{`)

const maxRef = 1000

// CheckRef refuses text that git would read as more than one name.
func CheckRef(ref string) error {
	if unfitRef.MatchString(ref) || len(ref) > maxRef {
		return fmt.Errorf("%.80q is no ref; give a branch, a tag or a whole commit ID", ref)
	}
	return nil
}
