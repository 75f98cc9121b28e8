package outreach

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// IndexFile lists a sequence's messages.
const IndexFile = "sequence.csv"

// Envelope is what the sender, not a model, must say about every message.
type Envelope struct {
	From, To, PostalAddress string
	// OptOut is an email address or a URL, and Contact any text. Both default to the sender's address.
	OptOut, Contact string
	// Consent is why the recipient may be written to.
	Consent string
	// Lead is what is known of the recipient, whose language the messages will be in.
	Lead  string
	Rules string
}

// ErrNoConsent says that no rewriting will make a sequence fit to send.
var ErrNoConsent = errors.New("the messages are in Japanese, and Japan's rules are opt-in; start again with the consent that this lead gave, or with rules=us")

// FieldError names the part of an Envelope that is wrong.
type FieldError struct{ Field, Problem string }

func (e *FieldError) Error() string { return e.Field + ": " + e.Problem }

// Check returns a *FieldError unless the envelope will do for a loop in this language.
func (e Envelope) Check(language string) error {
	sender, fromErr := email.ParseAddress(e.From)
	_, toErr := email.ParseAddress(e.To)
	_, optOutErr := optOutURI(cmp.Or(e.OptOut, e.From))
	lead, _ := ReadLead("", e.Lead, "") // a gate refuses one of no use
	switch {
	case fromErr != nil:
		return &FieldError{"from", fromErr.Error()}
	case sender.Name == "":
		return &FieldError{"from", "it has no name; write it like Sales Team <" + sender.Address + ">"}
	case toErr != nil:
		return &FieldError{"to", toErr.Error()}
	case strings.TrimSpace(e.PostalAddress) == "":
		return &FieldError{"postal_address", "it is empty; give the sender's postal address"}
	case optOutErr != nil:
		return &FieldError{"opt_out", optOutErr.Error()}
	case e.lacksConsent(language == "ja" || lead.inJapanese()):
		return &FieldError{"consent", "Japan's rules are opt-in, so say why this lead may be written to, such as a card that they gave or an address that they publish"}
	}
	return nil
}

func (e Envelope) lacksConsent(japanese bool) bool {
	return strings.TrimSpace(e.Consent) == "" && (e.Rules == Japan || e.Rules == Both || cmp.Or(e.Rules, Auto) == Auto && japanese)
}

func optOutURI(text string) (string, error) {
	text = strings.TrimSpace(text)
	if link, err := url.Parse(text); err == nil && (link.Scheme == "https" || link.Scheme == "http") && link.Host != "" && !strings.ContainsAny(text, "<> ") {
		return link.String(), nil
	}
	if address, err := email.ParseAddress(text); err == nil {
		return "mailto:" + address.Address, nil
	}
	return "", fmt.Errorf("%.80q is neither an email address nor a URL; give one that takes opt-outs", text)
}

// Pack returns a checked envelope's files for a sequence, by name: a draft of each message, and IndexFile.
func (e Envelope) Pack(sequence []email.Message) (map[string][]byte, error) {
	if e.lacksConsent(slices.ContainsFunc(sequence, inJapanese)) {
		return nil, ErrNoConsent
	}
	recipient, err := email.ParseAddress(e.To)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	rows := [][]string{{"step", "day", "from", "to", "subject", "body", "file", "consent"}}
	for i, message := range sequence {
		if message.Subject == "" || message.Body == "" {
			return nil, fmt.Errorf(`the message at line %d lacks a subject or a body; write "Subject: ...", a blank line, and the text`, message.Line)
		}
		if i > 0 && message.Day <= sequence[i-1].Day {
			return nil, fmt.Errorf(`the message at line %d is not on a later day than the one before; head each with its day, like "## Day 3"`, message.Line)
		}
		name, err := fmt.Sprintf("%02d.eml", i+1), e.address(&message)
		if err == nil {
			files[name], err = message.EML()
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), strconv.Itoa(message.Day), e.From, recipient.Address, message.Subject, message.Body, name, e.Consent})
	}
	files[IndexFile], err = spreadsheet(rows)
	return files, err
}

func (e Envelope) address(message *email.Message) error {
	sender, fromErr := email.ParseAddress(e.From)
	optOut, optOutErr := optOutURI(cmp.Or(e.OptOut, e.From))
	if err := errors.Join(fromErr, optOutErr); err != nil {
		return err
	}
	footer := "\n\n--\nThis is a commercial message from %s\n%s\nContact: %s\nTo opt out of further messages: %s"
	if inJapanese(*message) {
		footer = "\n\n--\nこのメールは %s からの広告です。\n住所: %s\nお問い合わせ・苦情の受付: %s\n配信停止をご希望の場合はこちらへご連絡ください: %s"
	}
	message.From, message.To, message.Unsubscribe = e.From, e.To, "<"+optOut+">"
	message.Body += fmt.Sprintf(footer, sender.Name, strings.TrimSpace(e.PostalAddress), cmp.Or(e.Contact, sender.Address), strings.TrimPrefix(optOut, "mailto:"))
	return nil
}

// spreadsheet keeps every cell as text. Excel needs the byte order mark to read beyond ASCII.
func spreadsheet(rows [][]string) ([]byte, error) {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = textfile.InertCell(cell)
		}
	}
	var table bytes.Buffer
	err := csv.NewWriter(&table).WriteAll(rows)
	if bytes.ContainsFunc(table.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		return append([]byte("\ufeff"), table.Bytes()...), err
	}
	return table.Bytes(), err
}
