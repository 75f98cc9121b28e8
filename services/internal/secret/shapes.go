package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
)

// shape is a kind of secret that its prefix gives away.
type shape struct {
	prefix string
	// label says that the prefix only announces the secret, and stays.
	label bool
	// The body is at least min letters, digits and bytes of extra.
	extra string
	min   int
	// likely, if set, tells a real body from a name or a placeholder.
	likely func(body []byte) bool
}

const urlScheme = "://"

var shapes = [...]shape{
	{prefix: "agl_", min: 52},
	{prefix: "sk-ant-", extra: "-_", min: 16},
	{prefix: "sk-proj-", extra: "-_", min: 16},
	{prefix: "sk-", extra: "-_", min: 20, likely: unbroken},
	{prefix: "sk_live_", min: 16},
	{prefix: "rk_live_", min: 16},
	{prefix: "gsk_", min: 40},
	{prefix: "xai-", min: 40},
	{prefix: "hf_", min: 30},
	{prefix: "npm_", min: 36},
	{prefix: "pypi-AgE", extra: "-_", min: 32},
	{prefix: "ghp_", min: 30},
	{prefix: "gho_", min: 30},
	{prefix: "ghu_", min: 30},
	{prefix: "ghs_", min: 30},
	{prefix: "ghr_", min: 30},
	{prefix: "github_pat_", extra: "_", min: 40, likely: unbroken},
	{prefix: "glpat-", extra: "-_", min: 20},
	{prefix: "AKIA", min: 16, likely: awsKeyID},
	{prefix: "ASIA", min: 16, likely: awsKeyID},
	{prefix: "xoxb-", extra: "-", min: 16, likely: opaque},
	{prefix: "xoxp-", extra: "-", min: 16, likely: opaque},
	{prefix: "xoxa-", extra: "-", min: 16, likely: opaque},
	{prefix: "xoxe-", extra: "-", min: 16, likely: opaque},
	{prefix: "xapp-", extra: "-", min: 30, likely: unbroken},
	{prefix: "hooks.slack.com/services/", label: true, extra: "/", min: 30},
	{prefix: "AIza", extra: "-_", min: 30},
	{prefix: "ya29.", extra: "-_.", min: 20},
	{prefix: "GOCSPX-", extra: "-_", min: 20},
	{prefix: "eyJ", extra: "-_.", min: 20, likely: jwt},
	{prefix: "Bearer ", label: true, extra: "-_.~+/=", min: 12, likely: opaque},
	{prefix: "bearer ", label: true, extra: "-_.~+/=", min: 12, likely: opaque},
	{prefix: "Basic ", label: true, extra: "+/=", min: 8, likely: login},
	{prefix: "x-api-key: ", label: true, extra: "-_", min: 12, likely: opaque},
	{prefix: "X-Api-Key: ", label: true, extra: "-_", min: 12, likely: opaque},
	{prefix: "aws_secret_access_key = ", label: true, extra: "+/", min: 40},
	{prefix: "AWS_SECRET_ACCESS_KEY=", label: true, extra: "+/", min: 40},
	// A key on one line, its line breaks escaped or turned to spaces.
	{prefix: "PRIVATE KEY-----", label: true, extra: `+/=\ `, min: 32, likely: unbroken},
	{prefix: urlScheme},
}

// match reads the shape whose prefix is at line[at:]. Even when it finds no
// secret, the span's end says how far it read.
func (s *shape) match(line []byte, at int) (span, bool) {
	body := at + len(s.prefix)
	if s.prefix == urlScheme {
		start, end := password(line[body:])
		return span{at, body + start, body + end}, start < end
	}
	if !startsWord(line, at) {
		return span{}, false
	}
	end := body
	for end < len(line) && (alphanumeric(line[end]) || strings.IndexByte(s.extra, line[end]) >= 0) {
		end++
	}
	// A full stop ends the sentence, and a backslash escapes what follows.
	end = body + len(bytes.TrimRight(line[body:end], `.\`))
	found := span{at, at, end}
	if s.label {
		found.start = body
	}
	return found, end-body >= s.min && (s.likely == nil || s.likely(line[body:end]))
}

var escapeBefore = regexp.MustCompile(`(\\[nrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2}|\[[0-9;]*m)$`)

// startsWord keeps "task-" from being read as "sk-". An escape or a colour code
// ends in a letter, yet parts words.
func startsWord(line []byte, at int) bool {
	return at == 0 || !alphanumeric(line[at-1]) || escapeBefore.Match(line[max(0, at-16):at])
}

// password finds the password in what follows a URL's scheme.
func password(rest []byte) (start, end int) {
	if i := bytes.IndexAny(rest, "/?#\"'`<>\\ \t\r\n"); i >= 0 {
		rest = rest[:i]
	}
	start, end = bytes.IndexByte(rest, ':')+1, bytes.LastIndexByte(rest, '@')
	if start == 0 || start >= end || placeholder.Match(rest[start:end]) || bytes.HasPrefix(rest[end:], []byte("@sha256:")) {
		return 0, 0
	}
	return start, end
}

var placeholder = regexp.MustCompile(`^(\$[A-Z_][A-Z0-9_]*|\$?[{(].*[})]|%[sv]|%\(\w+\)s|\*+)$`)

func alphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// unbroken reports a run of letters and digits longer than words are.
func unbroken(body []byte) bool {
	run := 0
	for _, c := range body {
		if run++; !alphanumeric(c) {
			run = 0
		} else if run >= 20 {
			return true
		}
	}
	return false
}

func opaque(body []byte) bool {
	return bytes.ContainsAny(body, "0123456789") || unbroken(body)
}

func awsKeyID(body []byte) bool {
	return len(body) == 16 && bytes.Equal(body, bytes.ToUpper(body))
}

func jwt(body []byte) bool {
	return bytes.Count(body, []byte(".")) >= 2
}

func login(body []byte) bool {
	text, err := base64.StdEncoding.DecodeString(string(body))
	return err == nil && bytes.Contains(text, []byte(":")) && !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
