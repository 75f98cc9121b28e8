package settings

import (
	"net/url"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// TraceIDMark stands for a trace's ID in TraceURL.
const TraceIDMark = "{trace_id}"

func readTraceURL(value yamlfile.Value) string {
	text := strings.TrimSpace(value.Word(""))
	parsed, err := url.Parse(text)
	if text != "" && (err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || !strings.Contains(text, TraceIDMark)) {
		value.Problem("%s is no address of a trace; write it like http://localhost:16686/trace/%s", yamlfile.Quote(text), TraceIDMark)
	}
	return text
}
