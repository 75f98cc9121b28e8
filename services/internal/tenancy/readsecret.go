package tenancy

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// secrets are a namespace's, by name. A value is empty where only the server has the file.
type secrets map[string]string

// pathOf starts a relative path at the config's folder.
func (r *reading) pathOf(value yamlfile.Value) string {
	if path := value.Word(""); !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(r.path), path)
	}
	return value.Word("")
}

func (r *reading) secrets(mapping yamlfile.Value) secrets {
	all := secrets{}
	for _, pair := range mapping.Pairs() {
		all[pair.Key] = ""
		var file yamlfile.Value
		if pair.Value.IsMapping() {
			file = pair.Value.Fields([]string{"file"}).Get("file")
		}
		if !pair.Value.IsMapping() || !file.Given() {
			pair.Value.Problem("a secret is given by reference, never by value; write {file: PATH}")
		} else if !r.elsewhere {
			all[pair.Key] = r.secretIn(file)
		}
	}
	return all
}

func (r *reading) secretIn(file yamlfile.Value) string {
	content, err := r.file(r.pathOf(file))
	if err != nil {
		file.Problem("the secret cannot be read: %v; mount it there", err)
		return ""
	}
	text, err := textfile.Decode(content)
	if text = strings.TrimSpace(text); err != nil || text == "" {
		file.Problem("%s holds no text; put the secret in it", r.pathOf(file))
	}
	return text
}

// named returns the secret that a value names. No message repeats the value, which may be the secret itself.
func (s secrets) named(value yamlfile.Value) string {
	secret, declared := s[value.Word("")]
	switch {
	case declared:
	case len(s) == 0:
		value.Problem("this must name a secret; declare one in the namespace, as in secrets: {NAME: {file: PATH}}")
	default:
		value.Problem("this must name one of the namespace's secrets: %s", yamlfile.List(slices.Sorted(maps.Keys(s))))
	}
	return secret
}

// checkURL wants an HTTP address, and TLS for one that is trusted and not on this machine. It does not repeat the address.
func checkURL(value yamlfile.Value, address string, trusted bool) {
	switch parsed, err := url.Parse(address); {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		value.Problem("this is no address; write it like https://example.com/path")
	case trusted && parsed.Scheme == "http" && !rpc.IsLoopback("["+parsed.Hostname()+"]:0"):
		value.Problem("anyone on the network could read or alter plain http; use https")
	}
}

// required reports whether a mapping has all of these keys, and says which it lacks.
func required(fields yamlfile.Fields, example string, keys ...string) bool {
	complete := true
	for _, key := range keys {
		if value := fields.Get(key); !value.Given() {
			value.Problem("%q is missing; write it like %s", key, example)
			complete = false
		}
	}
	return complete
}
