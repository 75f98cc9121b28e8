package wellformed

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var (
	poolName     = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// CheckPool refuses a name that no pool can have.
func CheckPool(name string) error {
	if !poolName().MatchString(name) {
		return fmt.Errorf("the pool %.70q is not usable; use up to 63 letters, digits, _ and -, and start with a letter or a digit", name)
	}
	return nil
}

// ReadPool reads a pool's name, which may be left out.
func ReadPool(value yamlfile.Value) string {
	pool := value.Word("")
	if err := CheckPool(pool); pool != "" && err != nil {
		value.Problem("%v", err)
	}
	return pool
}

// ReadVariables reads an `env` list.
func ReadVariables(list yamlfile.Value) []string { return ReadEach(list, readVariableName) }

func readVariableName(value yamlfile.Value) string {
	name := value.Spelling()
	if value.IsScalar() && !variableName.MatchString(name) {
		// Whatever follows = may be a secret.
		shown, _, _ := strings.Cut(name, "=")
		value.Problem("env has a bad variable name at %s; list names only, like [DATABASE_URL], and set their values outside", yamlfile.Quote(shown))
	}
	return name
}

// ReadKeyVariable does not repeat a bad name, which may be the key itself.
func ReadKeyVariable(value yamlfile.Value) string {
	name := value.Word("")
	if name != "" && !variableName.MatchString(name) {
		value.Problem("write the name of the variable that holds the key, like MY_API_KEY, with no $ and never the key itself")
	}
	return name
}

// CheckVariables does not repeat a bad name, which may be a secret.
func CheckVariables(field string, names ...string) error {
	if slices.ContainsFunc(names, func(name string) bool { return !variableName.MatchString(name) }) {
		return fmt.Errorf("%s must hold only names of variables, like MY_API_KEY, and never their values", field)
	}
	return nil
}

// CheckKeyVariable is CheckVariables for a name that may be left out.
func CheckKeyVariable(field, name string) error {
	if name == "" {
		return nil
	}
	return CheckVariables(field, name)
}

// ReadURL reads an HTTP address. It refuses a login, since a pipeline is stored in the log.
func ReadURL(value yamlfile.Value) string {
	text := value.Word("")
	switch parsed, err := url.Parse(text); {
	case text == "":
	case strings.Contains(text, "@") && (err != nil || parsed.Host == "" || parsed.User != nil):
		value.Problem("the URL holds a login, which would be stored with the loop; put the key in a variable instead")
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		value.Problem("%s is no URL; write one like http://localhost:11434/v1", yamlfile.Quote(text))
	}
	return text
}

// CheckURL does not repeat a bad address, which may hold a secret.
func CheckURL(field, text string) error {
	parsed, err := url.Parse(text)
	if text != "" && (err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return fmt.Errorf("%s must be an http or https URL with no login in it", field)
	}
	return nil
}
