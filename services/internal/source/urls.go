package source

import (
	"net/url"
	"path"
	"strings"
	"unicode"
)

// urlList reads a text that is only URLs, with perhaps bullets, # comments and a header.
func urlList(text string) (urls []*url.URL, isList bool) {
	for line := range strings.Lines(text) {
		for field := range strings.FieldsSeq(line) {
			if strings.HasPrefix(field, "#") {
				break
			}
			field = strings.Trim(field, `"<>,;`)
			address, err := url.Parse(field)
			switch {
			case err == nil && isURL(field) && address.Host != "":
				urls = append(urls, address)
			case strings.Trim(field, "-*・") == "", len(urls) == 0 && strings.TrimSuffix(strings.ToLower(field), "s") == "url":
			default:
				return nil, false
			}
		}
	}
	return urls, len(urls) > 0
}

// fileName makes a URL into a name that is easy to cite.
func fileName(address *url.URL, kind Kind) string {
	const longest = 60
	words := strings.FieldsFunc(address.Hostname()+address.Path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_'
	})
	name := []rune(strings.TrimLeft(strings.Join(words, "-"), "."))
	stem := string(name[:min(len(name), longest)])
	extension := "." + string(kind)
	if kind == Text {
		extension = TextSuffix
	}
	if strings.EqualFold(path.Ext(stem), extension) || kind == Text && path.Ext(stem) == ".md" {
		return stem
	}
	return stem + extension
}
