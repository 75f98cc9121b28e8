package jsondoc

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestAnObjectIsFoundAfterManyBrokenOnes(t *testing.T) {
	for _, before := range []string{`{"a": [`, strings.Repeat(`{"a":`, 5000) + "oops "} {
		if found := Objects(before + `{"score": 9}`); len(found) != 1 || found[0]["score"] != 9.0 {
			t.Errorf("after %.20s: got %v", before, found)
		}
	}
}

func TestASchemaMayNotHaveEndlessParts(t *testing.T) {
	source, _ := Parse(`{"anyOf": [` + strings.Repeat("{},", 20_000) + "{}]}")
	if _, err := NewSchema(source); err == nil || !strings.Contains(err.Error(), "over 20000 objects") {
		t.Errorf("got %v", err)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add(`{"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["b"]}`, "{\"a\":\n{\"a\": 1}}")
	f.Add(`{"items": {"anyOf": [{"pattern": "^a"}, {"minimum": 2}]}}`, "[1,\n")
	f.Fuzz(func(t *testing.T, rules, text string) {
		document, invalid := Parse(text)
		if (invalid == nil) != json.Valid([]byte(text)) {
			t.Fatalf("got %v", invalid)
		}
		var object map[string]any
		if found := Objects(text); json.Unmarshal([]byte(text), &object) == nil && object != nil && !reflect.DeepEqual(found, []map[string]any{object}) {
			t.Fatalf("found %v", found)
		}
		source, unfit := Parse(rules)
		if invalid != nil || unfit != nil {
			return
		}
		if schema, err := NewSchema(source); err == nil {
			for _, problem := range schema.Check(document) {
				if problem.Message == "" || problem.Line > 1+strings.Count(text, "\n") {
					t.Fatalf("got %+v", problem)
				}
			}
		}
	})
}
