package testreport

import (
	"encoding/json"
	"strings"
)

// Readable returns a command's output with the lines of `go test -json` turned
// back into what the tests printed.
func Readable(output string) string {
	var text strings.Builder
	for line := range strings.Lines(output) {
		var event goEvent
		if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &event) == nil && event.Action != "" && event.Package+event.ImportPath != "" {
			line = event.Output
		}
		text.WriteString(line)
	}
	return text.String()
}
