package casefile

import (
	"reflect"
	"strings"
	"testing"
)

// Whatever is read must come back the same once it has been written.
func FuzzParse(f *testing.F) {
	f.Add(Format(rounding, "en"))
	f.Add(Format(rounding, "ja"))
	f.Add([]byte("---\ntitle: A\nguard: [a, b]\ndo: &x [b]\ndont: *x\n---\n## Artifact\n````go\n```\n"))
	f.Add([]byte("\xff\xfe#\x00 \x00A\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		Faults(content, rounding.Type)
		c, err := Parse(content)
		if err != nil {
			return
		}
		if strings.TrimSpace(c.Title) == "" {
			t.Fatal("a case with no title was accepted")
		}
		written := Format(c, "en")
		once, err := Parse(written)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, written)
		}
		if twice, err := Parse(Format(once, "en")); err != nil || !reflect.DeepEqual(once, twice) {
			t.Fatalf("%v\n first %#v\nsecond %#v", err, once, twice)
		}
	})
}
