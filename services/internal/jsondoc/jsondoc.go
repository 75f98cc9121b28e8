// Package jsondoc checks a JSON document against a schema or CEL expressions,
// and says on which line it falls short.
package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Problem is one way in which a document falls short.
type Problem struct {
	// Line is 0 if no one line is at fault.
	Line    int
	Message string
}

// Document is valid JSON.
type Document struct{ text string }

// Parse returns a document, or where and why text is not JSON.
func Parse(text string) (Document, *Problem) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		return Document{text}, nil
	}
	problem := &Problem{Message: err.Error()}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		problem.Line = lineAt(text, syntax.Offset-1)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "```") {
		problem.Message = "it is inside a Markdown code fence"
	}
	return Document{}, problem
}

// line returns where the value at a path starts, or else the nearest that holds the path.
func (d Document) line(path []string) int {
	start := int64(len(d.text) - len(strings.TrimLeft(d.text, " \t\r\n")))
	for _, step := range path {
		offset, found := child(d.text[start:], step)
		if !found {
			break
		}
		start += offset
	}
	return lineAt(d.text, start)
}

// child returns where a member starts in the object or array that text starts with.
func child(text, name string) (offset int64, found bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	opening, _ := decoder.Token() // the text is valid
	if _, nested := opening.(json.Delim); !nested {
		return 0, false
	}
	for index := 0; decoder.More(); index++ {
		key := strconv.Itoa(index)
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key = fmt.Sprint(token)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		if key == name {
			return decoder.InputOffset() - int64(len(value)), true
		}
	}
	return 0, false
}

func lineAt(text string, offset int64) int {
	return 1 + strings.Count(text[:max(0, min(offset, int64(len(text))))], "\n")
}

// Objects returns the outermost JSON objects in a text, such as a model's chatty answer.
func Objects(text string) []map[string]any {
	var objects []map[string]any
	// A broken object may hold whole ones, so it is searched again from each brace, within a budget.
	budget := 16 * len(text)
	for start := strings.Index(text, "{"); start >= 0; start = strings.Index(text, "{") {
		var object map[string]any
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(&object)
		if err == nil {
			objects, text = append(objects, object), text[start+int(decoder.InputOffset()):]
			continue
		}
		read := len(text) - start
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			read = max(1, int(syntax.Offset)-1)
		}
		if budget -= read; budget >= 0 {
			read = 1
		}
		text = text[start+read:]
	}
	return objects
}
