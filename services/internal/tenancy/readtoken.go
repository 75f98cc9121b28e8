package tenancy

import (
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var (
	sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// headerWord is what can follow "Bearer ".
	headerWord = regexp.MustCompile(`^[!-~]+$`)
)

// token reads one entry. No message repeats what might be a token.
func (r *reading) token(namespace string, item yamlfile.Value) {
	if !item.IsMapping() {
		item.Problem("a token is listed as {name: NAME, role: ROLE, sha256: HEX}; `agentloop token` prints such an entry")
		return
	}
	fields := item.Fields([]string{"name", "role", "groups", "sha256", "token_file"})
	for _, key := range []string{"name", "role"} {
		if fields.Get(key).Word("") == "" {
			item.Problem("the token has no %s; write it like {name: ci, role: submitter, sha256: HEX}", key)
			return
		}
	}
	grant := Grant{Name: readName(fields.Get("name")), Roles: []Role{Role(fields.Get("role").Choice(Roles()...))}}
	for _, group := range fields.Get("groups").Items() {
		grant.Groups = append(grant.Groups, readName(group))
	}
	var hash string
	switch hashed, file := fields.Get("sha256"), fields.Get("token_file"); {
	case hashed.Given() == file.Given():
		item.Problem("token %s needs either a sha256 or a token_file; give one of the two", yamlfile.Quote(grant.Name))
	case file.Given() && r.elsewhere:
	case file.Given():
		hash = r.hashOfFile(file)
	default:
		if hash = strings.ToLower(hashed.Word("")); !sha256Hex.MatchString(hash) {
			hashed.Problem("this is no SHA-256; write the 64 hex digits that `agentloop token` prints, never the token itself")
		}
	}
	if hash == "" {
		return
	}
	if first, listed := r.grants[hash][namespace]; listed {
		item.Problem("this token is already listed here as %s, and it can have one role in a namespace; mint another", yamlfile.Quote(first.Name))
	}
	if r.grants[hash] == nil {
		r.grants[hash] = Grants{}
	}
	r.grants[hash][namespace] = grant
}

func (r *reading) hashOfFile(value yamlfile.Value) string {
	path := r.pathOf(value)
	content, err := r.file(path)
	if err != nil {
		value.Problem("the token cannot be read: %v; mount the secret there, or list its sha256 instead", err)
		return ""
	}
	text, err := textfile.Decode(content)
	if text = strings.TrimSpace(text); err != nil || !headerWord.MatchString(text) {
		value.Problem("%s holds no token; it must hold one word of ASCII, and nothing else", path)
		return ""
	}
	return Hash(text)
}

func readName(value yamlfile.Value) string {
	name := value.Word("")
	if err := CheckName(name); err != nil {
		value.Problem("%v", err)
	}
	return name
}
