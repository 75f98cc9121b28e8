package settings

import "testing"

func TestATraceURLIsAWebAddressWithAPlaceForTheID(t *testing.T) {
	for written, sound := range map[string]bool{
		"http://localhost:16686/trace/{trace_id}":          true,
		`HTTPS://ui.example/explore?q={"id":"{trace_id}"}`: true,
		"http://localhost:16686":                           false,
		"localhost:16686/trace/{trace_id}":                 false,
		"javascript://ui.example/%0aalert(1)//{trace_id}":  false,
	} {
		got, err := Load(project(t, "trace_url: '"+written+"'"), variables(nil))
		if sound != (err == nil) || sound && got.TraceURL != written {
			t.Errorf("%s: got %q, %v", written, got.TraceURL, err)
		}
	}
}
