// Package email reads messages, as .eml files or as a sequence in Markdown, and
// writes them as .eml files. It sends nothing.
package email

import (
	"bytes"
	"path"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Message is one message, decoded.
type Message struct {
	// Day is when it is to be sent, counted from the start of its sequence.
	Day                     int
	From, To, Subject, Body string
	// Unsubscribe is the List-Unsubscribe header.
	Unsubscribe string
	// Reply says that it answers a real message.
	Reply bool
	// Line is where it starts in its file.
	Line int

	// source is its part of the file, and bodyLine where the body starts.
	source   string
	bodyLine int
}

// Read returns the messages in a file. A text with no mark of a message is one body.
func Read(name string, content []byte) ([]Message, error) {
	text, err := textfile.Decode(content)
	if strings.EqualFold(path.Ext(name), ".eml") {
		// A part may be in its own charset, so only what no mail program writes is undone first.
		if err == nil && (bytes.IndexByte(content, 0) >= 0 || !bytes.Contains(bytes.ToLower(content), []byte("charset"))) {
			content = []byte(text)
		}
		message, err := readEML(bytes.TrimLeft(content, "\ufeff\r\n"))
		return []Message{message}, err
	}
	if err != nil {
		return nil, err
	}
	return readSequence(plaintext.Normalize(text)), nil
}

// LineOf returns the line on which some words of the body lie, or else the body's first.
func (m Message) LineOf(words string) int {
	first, _, _ := strings.Cut(words, "\n")
	lines := strings.Split(m.source, "\n")
	for i := max(0, m.bodyLine-m.Line); i < len(lines) && first != ""; i++ {
		if strings.Contains(lines[i], first) {
			return m.Line + i
		}
	}
	return m.bodyLine
}

// LineOfHeader returns the line of a header, or else the message's first.
func (m Message) LineOfHeader(name string) int {
	for i, line := range strings.Split(m.source, "\n") {
		if found, _ := headerIn(line); found == name {
			return m.Line + i
		}
	}
	return m.Line
}
