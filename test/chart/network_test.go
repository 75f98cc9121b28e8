package chart

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// caller is a pod's Kubernetes namespace and labels.
type caller struct {
	namespace string
	labels    map[string]string
}

// admits reports whether the policies let from open a connection to a port of the pod to.
func (o objects) admits(from caller, to value, port string) bool {
	isolated := false
	for _, id := range o.ids("NetworkPolicy") {
		if !selects(o[id].at("spec.podSelector"), to.at("metadata.labels").strings()) {
			continue
		}
		isolated = true
		for _, rule := range o[id].at("spec.ingress").items() {
			ports, peers := rule.at("ports").items(), rule.at("from").items()
			if (ports == nil || slices.ContainsFunc(ports, func(p value) bool { return p.text("port") == port })) &&
				(peers == nil || slices.ContainsFunc(peers, from.is)) {
				return true
			}
		}
	}
	return !isolated
}

func (c caller) is(peer value) bool {
	inNamespace := c.namespace == "loops"
	if selector := peer.at("namespaceSelector"); selector.any != nil {
		inNamespace = selects(selector, map[string]string{"kubernetes.io/metadata.name": c.namespace})
	}
	return inNamespace && (peer.at("podSelector").any == nil || selects(peer.at("podSelector"), c.labels))
}

func (o objects) reachableBy(from caller) (open []string) {
	pods := o.pods()
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		for _, port := range pods[name].at("spec.containers.0.ports").items() {
			if number := port.text("containerPort"); o.admits(from, pods[name], number) {
				open = append(open, name+":"+number)
			}
		}
	}
	return open
}

func TestWhoMayCallWhom(t *testing.T) {
	all := render(t, "teams.yaml")
	pod := func(name string) caller { return caller{"loops", all.pods()[name].at("metadata.labels").strings()} }
	for name, c := range map[string]struct {
		from caller
		want string
	}{
		"worker":     {pod("worker-team-a-gpu"), "gateway:7420"},
		"helm test":  {pod("test"), "gateway:7420"},
		"stranger":   {caller{"other", pod("gateway").labels}, "gateway:7420"},
		"gateway":    {pod("gateway"), "dispatcher:7420 gateway:7420 memory:7420 nats:4222 redis:6379"},
		"dispatcher": {pod("dispatcher"), "gateway:7420 nats:4222 redis:6379"},
		"planner":    {pod("planner"), "gateway:7420 memory:7420 nats:4222"},
		"compressor": {pod("compressor"), "gateway:7420 memory:7420 nats:4222"},
		"verifier":   {pod("verifier"), "gateway:7420 nats:4222"},
		"memory":     {pod("memory"), "gateway:7420 nats:4222"},
		"nats":       {pod("nats"), "gateway:7420 nats:6222"},
		"KEDA":       {caller{namespace: "keda"}, "gateway:7420 nats:8222"},
		// Prometheus shares the release's namespace here, which must not let the workers in.
		"Prometheus": {caller{namespace: "loops"}, "compressor:7420 dispatcher:7420 gateway:7420 memory:7420 planner:7420 verifier:7420 " +
			"worker-007-default:7421 worker-team-a-default:7421 worker-team-a-gpu:7421"},
	} {
		equal(t, name+" reaches", all.reachableBy(c.from), strings.Fields(c.want)...)
	}
	equal(t, "by default, the namespaces of KEDA and Prometheus reach",
		append(render(t, "").reachableBy(caller{namespace: "keda"}), render(t, "").reachableBy(caller{namespace: "monitoring"})...), "gateway:7420", "gateway:7420")
}

func TestWorkersReachNoPrivateAddress(t *testing.T) {
	policy := render(t, "")["NetworkPolicy/worker"]
	policy.is(t, "spec.policyTypes", "[Ingress, Egress]")
	policy.is(t, "spec.egress.1.to.0.podSelector.matchExpressions.0.values", "[gateway]")
	policy.is(t, "spec.egress.2.to", "[{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]}}]")
	policy.is(t, "spec.egress.3", "null")

	closed := render(t, "external.yaml")["NetworkPolicy/worker"]
	closed.is(t, "spec.egress.2", "{to: [{ipBlock: {cidr: 192.0.2.7/32}}]}")
	closed.is(t, "spec.egress.3", "null")
}
