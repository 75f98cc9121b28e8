package telemetry

import (
	"cmp"
	"os"
	"runtime/debug"
	"sync"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk"
	"go.opentelemetry.io/otel/sdk/resource"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
)

const product = "agentloop"

// instance is the same for all the services of a process.
var instance = sync.OnceValue(uuid.NewString)

// Resource describes one service of this process: "planner" is named agentloop-planner,
// and "" agentloop. A process can hold several services, so OTEL_SERVICE_NAME replaces
// only the word agentloop. OTEL_RESOURCE_ATTRIBUTES overrides everything else.
func Resource(service string) *resource.Resource {
	given := resource.Environment()
	named, _ := given.Set().Value(semconv.ServiceNameKey)
	name := cmp.Or(named.AsString(), product)
	if service != "" {
		name += "-" + service
	}
	attributes := []attribute.KeyValue{
		semconv.ServiceNamespace(product), semconv.ServiceVersion(Version()), semconv.ServiceInstanceID(instance()),
		semconv.TelemetrySDKName("opentelemetry"), semconv.TelemetrySDKLanguageGo, semconv.TelemetrySDKVersion(sdk.Version()),
	}
	if host, err := os.Hostname(); err == nil {
		attributes = append(attributes, semconv.HostName(host))
	}
	// Of two values for a key, the later one holds.
	return resource.NewSchemaless(append(append(attributes, given.Attributes()...), semconv.ServiceName(name))...)
}

// release is set by the linker in archives and images, whose builds may not see git.
var release string

// Version is the release's, or else what the Go toolchain stamped on the build.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
