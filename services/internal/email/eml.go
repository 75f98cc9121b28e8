package email

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	_ "github.com/emersion/go-message/charset" // reads ISO-2022-JP, Shift_JIS and the rest
	"github.com/emersion/go-message/mail"
	"golang.org/x/text/width"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

func readEML(content []byte) (Message, error) {
	reader, err := mail.CreateReader(bytes.NewReader(content))
	if err != nil {
		return Message{}, fmt.Errorf("its headers are damaged (%w); a blank line must part them from the body", err)
	}
	defer reader.Close()
	header := func(name string) string {
		text, _ := reader.Header.Text(name) // what cannot be decoded comes as it is
		return strings.TrimSpace(text)
	}
	m := Message{
		From: header("From"), To: header("To"), Subject: header("Subject"), Unsubscribe: header("List-Unsubscribe"),
		Reply: header("In-Reply-To") != "", Line: 1, source: plaintext.Normalize(strings.ToValidUTF8(string(content), "?")),
	}
	head, _, _ := strings.Cut(m.source, "\n\n")
	m.bodyLine = strings.Count(head, "\n") + 3
	var plain, marked string
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			m.Body = strings.TrimSpace(plaintext.Normalize(cmp.Or(strings.TrimSpace(plain), withoutTags(marked))))
			return m, nil
		}
		var text []byte
		if err == nil {
			text, err = io.ReadAll(part.Body)
		}
		if err != nil {
			return m, fmt.Errorf("its body cannot be decoded (%w); save it again from a mail program", err)
		}
		switch kind := strings.ToLower(part.Header.Get("Content-Type")); {
		case strings.HasPrefix(strings.ToLower(part.Header.Get("Content-Disposition")), "attachment"):
		case strings.HasPrefix(kind, "text/html"):
			marked += string(text)
		case kind == "" || strings.HasPrefix(kind, "text/plain"):
			plain += string(text)
		}
	}
}

var (
	unseen    = regexp.MustCompile(`(?is)<(style|script|head)\b.*?</(style|script|head)>|<!--.*?-->`)
	link      = regexp.MustCompile(`(?is)<a\b[^>]*\bhref=["']?([^"'\s>]+)[^>]*>(.*?)</a>`)
	lineBreak = regexp.MustCompile(`(?i)<(br|/p|/div|/li|/tr|/h\d)\b[^>]*>`)
	tag       = regexp.MustCompile(`<[^>]*>`)
)

func withoutTags(page string) string {
	page = link.ReplaceAllString(unseen.ReplaceAllString(page, ""), "$2 $1")
	return html.UnescapeString(tag.ReplaceAllString(lineBreak.ReplaceAllString(page, "\n"), ""))
}

// EML returns the message as a draft. Whatever sends it adds Date and Message-ID.
func (m Message) EML() ([]byte, error) {
	var header mail.Header
	header.Set("X-Unsent", "1")
	header.Set("List-Unsubscribe", m.Unsubscribe)
	header.SetContentType("text/plain", map[string]string{"charset": "utf-8"})
	header.SetSubject(strings.Join(strings.Fields(m.Subject), " "))
	for _, field := range [][2]string{{"To", m.To}, {"From", m.From}} {
		address, err := ParseAddress(field[1])
		if err != nil {
			return nil, err
		}
		header.SetAddressList(field[0], []*mail.Address{address})
	}
	var out bytes.Buffer
	body, err := mail.CreateSingleInlineWriter(&out, header)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(body, m.Body+"\n")
	err = errors.Join(err, body.Close())
	return out.Bytes(), err
}

var namedAddress = regexp.MustCompile(`^\s*"?([^<>\r\n]*?)"?[\s　]*[<＜]([^<>\s]+)[>＞]\s*$`)

// ParseAddress reads one address as people type it: in full-width letters, pasted
// as a link, or with no quotes round the commas of its name.
func ParseAddress(text string) (*mail.Address, error) {
	name, bare := "", strings.TrimSpace(text)
	if found := namedAddress.FindStringSubmatch(text); found != nil {
		name, bare = found[1], found[2]
	}
	address, err := mail.ParseAddress(strings.TrimPrefix(width.Fold.String(bare), "mailto:"))
	if err != nil || !strings.Contains(address.Address[strings.LastIndex(address.Address, "@"):], ".") {
		return nil, fmt.Errorf("%.80q is not one email address; write it like name@example.com, or Name <name@example.com>", text)
	}
	address.Name = cmp.Or(name, address.Name)
	return address, nil
}
