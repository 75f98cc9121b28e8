package telemetry

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Protocol is how a signal reaches a collector. It is empty if the signal is not exported.
type Protocol string

// The protocols of OTLP that are spoken.
const (
	GRPC Protocol = "grpc"
	HTTP Protocol = "http/protobuf"
)

// ProtocolFor reads the OTEL_ variables for "METRICS" or "TRACES". A signal is
// exported only if they name an endpoint or ask for otlp, so that by default nothing is dialled.
func ProtocolFor(signal string) (Protocol, error) {
	setting := func(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }
	// A signal's own variable wins over the general one.
	either := func(suffix string) (name, value string) {
		if name = "OTEL_EXPORTER_OTLP_" + signal + "_" + suffix; setting(name) == "" {
			name = "OTEL_EXPORTER_OTLP_" + suffix
		}
		return name, setting(name)
	}
	exporters := strings.FieldsFunc(setting("OTEL_"+signal+"_EXPORTER"), func(r rune) bool { return r == ',' || r == ' ' })
	asked := slices.Contains(exporters, "otlp")
	name, endpoint := either("ENDPOINT")
	if setting("OTEL_SDK_DISABLED") == "true" || !asked && (endpoint == "" || len(exporters) > 0) {
		return "", nil
	}
	// The value is not quoted, since it may hold a password.
	if at, err := url.Parse(endpoint); endpoint != "" && (err != nil || at.Host == "" || at.Scheme != "http" && at.Scheme != "https") {
		return "", fmt.Errorf("%s is no URL; write it as http://HOST:4318 or https://HOST:4318", name)
	}
	name, chosen := either("PROTOCOL")
	if protocol := cmp.Or(Protocol(chosen), HTTP); protocol == HTTP || protocol == GRPC {
		return protocol, nil
	}
	return "", fmt.Errorf("%s is %.40q; use %s or %s", name, chosen, HTTP, GRPC)
}
