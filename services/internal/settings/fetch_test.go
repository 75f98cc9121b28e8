package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestAllowPrivate(t *testing.T) {
	for written, want := range map[string]string{
		"false": "[]", "true": "[0.0.0.0/0 ::/0]", `[10.0.0.0/8, "::1"]`: "[10.0.0.0/8 ::1/128]", "wiki.example": "is no IP address",
	} {
		got, err := Load(project(t, "fetch: {allow_private: "+written+"}"), variables(nil))
		if said := fmt.Sprint(got.Fetch.Allow, err); !strings.Contains(said, want) {
			t.Errorf("%s: got %s", written, said)
		}
	}
}
