package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const secretWords = `(PASSWORD|PASSWD|PASSPHRASE|SECRETS?|TOKEN|APIKEY|(^|_)(KEYS?|PASS|PWD|PAT|AUTH|AUTHORIZATION|CREDENTIALS?|COOKIE|HEADERS|DSN|WEBHOOK))`

var (
	secretName = regexp.MustCompile(secretWords + `(_|$)`)
	// secretItself leaves out names such as TOKEN_TTL and AUTH_URL.
	secretItself = regexp.MustCompile(secretWords + `$|WEBHOOK`)
	settingName  = regexp.MustCompile(`(^|_)(PUBLIC_KEY|REGION|MODEL|ENV|HOST|USER|USERNAME|NAME|TYPE|MODE|LEVEL|VERSION|FILE|DIR)$|^GIT_CONFIG_KEY_`)

	number   = regexp.MustCompile(`^[0-9][0-9.,:]*[a-z]{0,2}$`)
	path     = regexp.MustCompile(`^(~|\.\.?)?/`)
	longCode = regexp.MustCompile(`^[A-Za-z0-9+/=]{32,}$`)
	plainURL = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://[^@\s]*$`)
	urlLogin = regexp.MustCompile(`://([^/\s:]*)(?::([^/\s]*))?@`)
	// keyInText finds ?token=..., and password=... in a connection string.
	keyInText = regexp.MustCompile(`(?i)(?:password|pwd|secret|token|key|sig|signature)=([^&;\s]+)`)
)

// commonWords would match all over ordinary code, and protect nothing.
var commonWords = strings.Fields(`password postgres secret changeme example default enabled disabled required
	optional ollama testing staging production development localhost unused placeholder`)

// FromEnvironment returns the values to mask among environ's NAME=value entries:
// those whose names look secret, passwords inside URLs, and those named in
// passed unless they are plainly harmless.
func FromEnvironment(environ, passed []string) []string {
	var values []string
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		if isSecret(strings.ToUpper(name), value, slices.Contains(passed, name)) {
			values = append(values, value)
		}
		if strings.HasSuffix(strings.ToUpper(name), "_PROXY") && !strings.Contains(value, urlScheme) {
			value = urlScheme + value
		}
		values = append(values, passwordsIn(value)...)
	}
	values = slices.DeleteFunc(values, func(value string) bool {
		return len(value) < minValue || slices.Contains(commonWords, strings.ToLower(value))
	})
	slices.Sort(values)
	return slices.Compact(values)
}

func isSecret(name, value string, passed bool) bool {
	switch {
	case settingName.MatchString(name), isPath(value):
		return false
	case secretItself.MatchString(name):
		return true
	default:
		harmless := len(value) < 8 || number.MatchString(value) || plainURL.MatchString(value)
		return !harmless && (passed || secretName.MatchString(name))
	}
}

// isPath is not misled by a base64 key that happens to begin with a slash.
func isPath(value string) bool {
	return path.MatchString(value) && (!longCode.MatchString(value) || strings.Count(value, "/") > len(value)/10 || value == strings.ToLower(value))
}

func passwordsIn(value string) []string {
	var found []string
	for _, login := range urlLogin.FindAllStringSubmatch(value, -1) {
		if user, password := login[1], login[2]; password != "" {
			found = append(found, password)
		} else if unbroken([]byte(user)) { // A token in the user's place.
			found = append(found, user)
		}
	}
	for _, key := range keyInText.FindAllStringSubmatch(value, -1) {
		if !isPath(key[1]) {
			found = append(found, key[1])
		}
	}
	for _, escaped := range slices.Clone(found) {
		if plain, err := url.PathUnescape(escaped); err == nil {
			found = append(found, plain)
		}
	}
	return found
}
