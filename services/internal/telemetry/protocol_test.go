package telemetry

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestASignalIsExportedOnlyWhenTheVariablesAsk(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1 "
	for variables, want := range map[string]string{
		"":                            " <nil>",
		"EXPORTER_OTLP_PROTOCOL=grpc": " <nil>",
		"EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:1": " <nil>",
		endpoint:                                 "http/protobuf <nil>",
		"METRICS_EXPORTER=console,OTLP":          "http/protobuf <nil>",
		endpoint + "METRICS_EXPORTER=none":       " <nil>",
		endpoint + "SDK_DISABLED=TRUE":           " <nil>",
		endpoint + "EXPORTER_OTLP_PROTOCOL=gRPC": "grpc <nil>",
		endpoint + "EXPORTER_OTLP_PROTOCOL=http/json EXPORTER_OTLP_METRICS_PROTOCOL=grpc": "grpc <nil>",
		endpoint + "EXPORTER_OTLP_PROTOCOL=http/json":                                     ` OTEL_EXPORTER_OTLP_PROTOCOL is "http/json"; use`,
		endpoint + "EXPORTER_OTLP_METRICS_ENDPOINT=localhost:1":                           " OTEL_EXPORTER_OTLP_METRICS_ENDPOINT is no URL",
	} {
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") {
				t.Setenv(name, "")
			}
		}
		for variable := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv("OTEL_"+name, value)
		}
		if got := fmt.Sprintln(ProtocolFor("METRICS")); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", variables, got, want)
		}
	}
}
