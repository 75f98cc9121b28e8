package render

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
)

// With renders a template over any data, within the same bounds as a pipeline's.
func With(text string, data map[string]any) (string, error) {
	parsed, err := parse(text)
	if err != nil {
		return "", err
	}
	var out output
	if err = template.Must(parsed.Clone()).Funcs(out.functions()).Execute(&out, data); err == nil {
		return out.String(), nil
	}
	cause := errorPrefix.ReplaceAllString(err.Error(), "")
	if missing := missingKey.FindStringSubmatch(cause); missing != nil {
		return "", fmt.Errorf("there is no %q for %s; correct the template, or pass such messages over with `when`", missing[2], missing[1])
	} else if place, _, found := strings.Cut(cause, ": can't evaluate field"); found {
		return "", fmt.Errorf("%s, a field is asked of something that is no object; correct the template, or pass such messages over with `when`", place)
	}
	return "", errors.New(cause)
}
