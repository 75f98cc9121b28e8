// Package source turns the documents that claims are traced to into text, and
// keeps them with their hash and origin.
package source

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"path"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Kind is a source's format.
type Kind string

// The formats that are read. Markdown is text.
const (
	Text Kind = "text"
	HTML Kind = "html"
	PDF  Kind = "pdf"
	CSV  Kind = "csv"
)

// MaxSize bounds a source, which is held in memory.
const MaxSize = 256 << 20

// Document is the text of a source.
type Document struct {
	Kind Kind
	// Pages has one entry unless the source is a PDF, or text with form feeds.
	Pages []string
}

// UnreadableError says why a source has no text to quote.
type UnreadableError struct {
	Name, Cause, Remedy string
}

func (e *UnreadableError) Error() string { return e.Name + " " + e.Cause + "; " + e.Remedy }

func tooLarge(name string) error {
	return &UnreadableError{name, fmt.Sprintf("is over the %d MiB that a source may have", MaxSize>>20), "split it"}
}

// Extract returns a source's text. The content type is a server's, or empty.
// What is wrong with the content is an *UnreadableError.
func Extract(ctx context.Context, name string, content []byte, contentType string) (Document, error) {
	kind := kindOf(name, content, contentType)
	if kind == PDF {
		pages, err := pdfPages(ctx, name, content)
		return Document{PDF, pages}, err
	}
	text, err := decode(content, kind, contentType)
	if err != nil {
		return Document{}, &UnreadableError{name, "is " + err.Error(), "save it as PDF, HTML, CSV or UTF-8 text, or take it out of the sources"}
	}
	if kind == HTML {
		text = htmlText(text)
	}
	if strings.TrimSpace(text) == "" {
		return Document{}, &UnreadableError{name, "has no text", "take it out of the sources, or if a script draws the page, print it to PDF"}
	}
	return Document{kind, strings.Split(strings.TrimRight(text, "\f"), "\f")}, nil
}

func kindOf(name string, content []byte, contentType string) Kind {
	media, _, _ := mime.ParseMediaType(contentType)
	extension := strings.ToLower(path.Ext(name))
	head := bytes.ToLower(bytes.TrimLeft(content[:min(len(content), 1024)], "\ufeff \t\r\n"))
	switch {
	case bytes.HasPrefix(head, []byte("%pdf-")):
		return PDF
	case media == "text/html", media == "application/xhtml+xml":
		return HTML
	case extension == ".pdf", media == "application/pdf":
		return PDF
	case extension == ".csv", extension == ".tsv", media == "text/csv":
		return CSV
	case extension == ".html", extension == ".htm", extension == ".xhtml",
		bytes.HasPrefix(head, []byte("<!doctype html")), bytes.HasPrefix(head, []byte("<html")):
		return HTML
	}
	return Text
}

func decode(content []byte, kind Kind, contentType string) (string, error) {
	if declared := declaredEncoding(content, kind, contentType); declared != nil {
		if text, err := declared.NewDecoder().Bytes(content); err == nil {
			content = text
		}
	}
	return textfile.Decode(content)
}
