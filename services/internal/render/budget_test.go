package render

import (
	"fmt"
	"strings"
	"testing"
)

// Each of these would end by itself, some way past the bound.
func TestATemplateCannotRunAway(t *testing.T) {
	calls := `{{define "t0"}}{{end}}`
	for i := range 21 {
		calls = fmt.Sprintf(`%s{{define "t%d"}}{{template "t%d"}}{{template "t%[3]d"}}{{end}}`, calls, i+1, i)
	}
	for text, want := range map[string]string{
		`{{range 3000000}}{{end}}`:                                       "steps",
		calls + `{{template "t21"}}`:                                     "steps",
		`{{$a := "x"}}{{range 27}}{{$a = print $a $a}}{{end}}`:           "64 MiB",
		`{{$a := printf "` + strings.Repeat("%999999[1]d", 99) + `" 1}}`: "64 MiB",
	} {
		if _, err := (Values{}).Text(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v", text, err)
		}
	}
}

func TestATemplatesFunctionsStillWork(t *testing.T) {
	got, err := Values{Goal: "a&b"}.Text(`{{range 2}}{{if .}}{{printf "%03d" .}}{{else}}{{print "x" 1}}{{end}}{{end}} {{.goal | html}} {{urlquery .goal}}`)
	if want := "x1001 a&amp;b a%26b"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
