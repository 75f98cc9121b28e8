package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	minValue = 6
	// minPart is the shortest piece of a value that is masked by itself.
	minPart = 16
	// base64Columns is where the base64 program breaks its lines.
	base64Columns = 76
)

// forms returns the ways in which value may appear within one line.
func forms(value string) []string {
	if value = strings.TrimSpace(value); len(value) < minValue {
		return nil
	}
	quoted, _ := json.Marshal(value) // a string always marshals
	inJSON, inGo := string(quoted[1:len(quoted)-1]), strconv.Quote(value)
	plainJSON := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(inJSON)
	inQuery := url.QueryEscape(value)
	inComponent := strings.ReplaceAll(inQuery, "+", "%20")
	all := []string{
		inJSON, plainJSON, strings.ReplaceAll(plainJSON, "/", `\/`), inGo[1 : len(inGo)-1],
		inQuery, inComponent, strings.ReplaceAll(inComponent, "%2F", "/"), url.PathEscape(value), url.User(value).String(),
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if line == value || len(line) >= minPart && !strings.HasPrefix(line, "-----") {
			all = append(all, line)
		}
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		all = append(all, base64Forms(encoding, value)...)
	}
	return slices.DeleteFunc(all, func(form string) bool { return len(form) < minValue })
}

func base64Forms(encoding *base64.Encoding, value string) []string {
	whole := encoding.EncodeToString([]byte(value))
	all := []string{whole, strings.TrimRight(whole, "=")}
	// Inside a longer text, the value may start at any of three offsets, and only
	// the characters that it alone decides are known.
	for offset := range 3 {
		shifted := encoding.EncodeToString([]byte(strings.Repeat(" ", offset) + value))
		all = append(all, shifted[(offset*8+5)/6:(offset+len(value))*8/6])
	}
	for line := range slices.Chunk([]byte(whole[:len(value)*8/6]), base64Columns) {
		if len(line) >= minPart {
			all = append(all, string(line))
		}
	}
	return all
}
