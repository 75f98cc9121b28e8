package testreport

import (
	"errors"
	"regexp"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
)

// ErrUnknownFormat is Parse's error for text that holds no report.
var ErrUnknownFormat = errors.New("it is not JUnit XML, `go test -json` output or TAP")

var formats = []struct {
	opening *regexp.Regexp
	parse   func(string) (Report, error)
}{
	{regexp.MustCompile(`^\{"agentloop":`), parseEvents},
	{regexp.MustCompile(`^\s*\{.*"numTotalTests":`), parseJest},
	{regexp.MustCompile(`^\s*\{.*"Action":\s*"`), parseGoJSON},
	{regexp.MustCompile(`^\s*(<\?xml|<!--|<testsuite|<\w+.*<testsuite)`), parseJUnit},
	{regexp.MustCompile(`^(TAP version \d+|1\.\.\d+\s*(#.*)?|Bail out!.*)\s*$`), parseTAP},
	{libtestOpening, parseLibtest},
}

// Parse reads a report in whichever format opens first. Other output around
// it, such as that of make or npm, is ignored.
func Parse(text string) (Report, error) {
	text = plaintext.StripColors(text)
	hasTAPPoint := false
	for line := range strings.Lines(text) {
		for _, format := range formats {
			if format.opening.MatchString(line) {
				return format.parse(text)
			}
		}
		hasTAPPoint = hasTAPPoint || tapPoint.MatchString(strings.TrimRight(line, "\n"))
	}
	if hasTAPPoint {
		return parseTAP(text)
	}
	return Report{}, ErrUnknownFormat
}
