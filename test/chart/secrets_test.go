package chart

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"slices"
	"strings"
	"testing"
)

func (o objects) secret(t *testing.T, name, key string) []byte {
	t.Helper()
	content, err := base64.StdEncoding.DecodeString(o["Secret/"+strings.TrimPrefix(name, "agentloop-")].at("data").strings()[key])
	if err != nil || len(content) == 0 {
		t.Fatalf("the Secret %s has no %s: %v", name, key, err)
	}
	return content
}

func TestPodsHoldOnlyTheSecretsThatTheyNeed(t *testing.T) {
	all := render(t, "teams.yaml")
	pods := all.pods()
	equal(t, "a worker", secretsOf(pods["worker-007-default"]), "agentloop-tls/ca.crt", "agentloop-worker-007-token/token")
	equal(t, "a team's worker", secretsOf(pods["worker-team-a-default"]), "agentloop-tls/ca.crt", "agentloop-worker-team-a-token/token", "team-a-keys/*")
	equal(t, "the planner", secretsOf(pods["planner"]), "agentloop-nats/password", "agentloop-tls/ca.crt", "agentloop-tls/tls.crt", "agentloop-tls/tls.key")
	for name, pod := range pods {
		for _, read := range secretsOf(pod) {
			if secret, key, _ := strings.Cut(read, "/"); secret == "agentloop-ca" {
				t.Errorf("%s holds the CA's Secret", name)
			} else if strings.HasPrefix(secret, "agentloop-") {
				all.secret(t, secret, key)
			}
		}
	}
}

func TestTheCertificateHasEveryNameThatIsDialled(t *testing.T) {
	all := render(t, "teams.yaml")
	block, _ := pem.Decode(all.secret(t, "tls", "tls.crt"))
	certificate, err := x509.ParseCertificate(block.Bytes)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(all.secret(t, "tls", "ca.crt"))
	names := []string{"localhost", "loops.example.com", "192.0.2.1", all["ServiceMonitor/metrics"].text("spec.endpoints.0.tlsConfig.serverName")}
	for _, pod := range all.pods() {
		for _, variable := range []string{"SERVER", "MEMORY_ADDR", "DISPATCHER_ADDR"} {
			if host, _, err := net.SplitHostPort(pod.text("spec.containers.0.env.AGENTLOOP_" + variable + ".value")); err == nil {
				names = append(names, host)
			}
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) != 6 {
		t.Errorf("the names are %q", names)
	}
	for _, name := range names {
		for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
			if _, err := certificate.Verify(x509.VerifyOptions{DNSName: name, Roots: roots, KeyUsages: []x509.ExtKeyUsage{usage}}); err != nil {
				t.Error(err)
			}
		}
	}
}

// A GitOps tool renders with no cluster to look in, so anything random would change at each sync.
func TestEverySecretCanBeGiven(t *testing.T) {
	for _, values := range []string{"external.yaml", "existing.yaml"} {
		equal(t, "generated Secrets", render(t, values).ids("Secret"))
		for name, pod := range render(t, values).pods() {
			if read := strings.Join(secretsOf(pod), " "); strings.Contains(read, "agentloop-") {
				t.Errorf("with %s, %s reads %s", values, name, read)
			}
		}
		first, err := template(t, "agentloop", values)
		must(t, err)
		if second, _ := template(t, "agentloop", values); first != second {
			t.Errorf("%s renders differently each time", values)
		}
	}
}

func TestExternalStoresReplaceTheBundled(t *testing.T) {
	all := render(t, "external.yaml")
	for id := range all {
		if strings.HasSuffix(id, "/nats") || strings.HasSuffix(id, "/redis") {
			t.Errorf("there is still a %s", id)
		}
	}
	env := all.pods()["gateway"].at("spec.containers.0.env")
	env.is(t, "AGENTLOOP_NATS.value", "tls://a.example.com:4222,tls://b.example.com:4222")
	env.is(t, "AGENTLOOP_REDIS.value", "rediss+sentinel://loops@a.example.com,b.example.com/main")
	env.is(t, "AGENTLOOP_REDIS_PASSWORD.valueFrom.secretKeyRef", "{name: redis-login, key: password}")
	equal(t, "a worker", secretsOf(all.pods()["worker-default-default"]), "services/ca.crt", "workers/token")
}
