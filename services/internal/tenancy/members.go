package tenancy

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// member gives a role to the bearers of an issuer's tokens who have a group, or are one subject.
type member struct {
	namespace, issuer, group, subject string
	role                              Role
	groups                            []string
}

func (r *reading) readIssuers(mapping yamlfile.Value) {
	for _, pair := range mapping.Pairs() {
		fields := pair.Value.Fields([]string{"url", "audience", "kubernetes", "groups_claim", "name_claim", "keys_url", "ca_file", "token_file"})
		trusted := &issuer.Issuer{
			Name: pair.Key, URL: fields.Get("url").Word(""), Audience: fields.Get("audience").Word("agentloop"), Kubernetes: fields.Get("kubernetes").Bool(false),
			GroupsClaim: fields.Get("groups_claim").Word("groups"), NameClaim: fields.Get("name_claim").Word("email"),
		}
		if err := CheckName(pair.Key); err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		}
		if r.issuers[pair.Key] = trusted; !required(fields, "{url: https://login.example.com, audience: CLIENT_ID}", "url", "audience") {
			continue
		}
		source := issuer.Source{Issuer: trusted.URL, URL: fields.Get("keys_url").Word("")}
		if source.URL != "" {
			checkURL(fields.Get("keys_url"), source.URL, true)
		} else {
			checkURL(fields.Get("url"), trusted.URL, true)
		}
		if file := fields.Get("token_file"); file.Given() {
			source.TokenFile = r.pathOf(file)
		}
		if file := fields.Get("ca_file"); file.Given() && !r.elsewhere {
			content, err := r.file(r.pathOf(file))
			if source.Authority = string(content); err != nil || !x509.NewCertPool().AppendCertsFromPEM(content) {
				file.Problem("no certificate can be read from %s; mount the authority's there, in PEM", r.pathOf(file))
			}
		}
		r.keys[source] = cmp.Or(r.keys[source], r.earlierKeys[source], issuer.NewKeys(source))
		trusted.Keys = r.keys[source]
	}
}

func (r *reading) member(namespace string, item yamlfile.Value) {
	fields := item.Fields([]string{"issuer", "group", "subject", "role", "groups"})
	if !required(fields, "{issuer: NAME, group: GROUP, role: submitter}", "issuer", "role") {
		return
	}
	m := member{
		namespace: namespace, issuer: fields.Get("issuer").Word(""), group: fields.Get("group").Word(""), subject: fields.Get("subject").Word(""),
		role: Role(fields.Get("role").Choice(Roles()...)),
	}
	if r.issuers[m.issuer] == nil {
		fields.Get("issuer").Problem("there is no issuer %s; declare it under `issuers`, at the top of the file", yamlfile.Quote(m.issuer))
	}
	if (m.group == "") == (m.subject == "") {
		item.Problem("a member needs either a group or a subject; give one of the two")
	}
	for _, group := range fields.Get("groups").Items() {
		m.groups = append(m.groups, readName(group))
	}
	r.members = append(r.members, m)
}

var errUnknownToken = errors.New("the server does not know this token; ask its operator for one")

// grantsOfJWT returns empty grants for a good token that no member matches.
func (e *edition) grantsOfJWT(text string) (Grants, error) {
	token := issuer.Parse(text)
	if token == nil {
		return nil, errUnknownToken
	}
	refusal := fmt.Errorf("the server does not trust the token's issuer, %.100q; ask its operator to list it under `issuers`", token.Issuer())
	// One issuer may be listed for several audiences.
	for _, name := range slices.Sorted(maps.Keys(e.issuers)) {
		if e.issuers[name].URL != token.Issuer() {
			continue
		}
		who, err := e.issuers[name].Verify(token, time.Now())
		if err == nil {
			return e.grantsOf(name, who), nil
		}
		if refusal = err; !errors.Is(err, issuer.ErrAudience) {
			break
		}
	}
	return nil, refusal
}

func (e *edition) grantsOf(issuerName string, who issuer.Identity) Grants {
	grants := Grants{}
	for _, m := range e.members {
		if m.issuer != issuerName || m.subject != who.Subject && (m.group == "" || !slices.Contains(who.Groups, m.group)) {
			continue
		}
		grant := grants[m.namespace]
		grant.Name, grant.Groups = who.Name, append(grant.Groups, m.groups...)
		if !slices.Contains(grant.Roles, m.role) {
			grant.Roles = append(grant.Roles, m.role)
		}
		grants[m.namespace] = grant
	}
	return grants
}
