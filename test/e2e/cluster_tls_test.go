package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// certify writes NAME-ca.pem, and NAME.pem with NAME.key for a host, and returns their paths without the ending.
func (s *site) certify(name, host string) string {
	s.Helper()
	base := filepath.Join(s.dir, name)
	sign := func(file string, template, parent *x509.Certificate, key, signer *ecdsa.PrivateKey) {
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
		if err != nil {
			s.Fatal(err)
		}
		s.write(file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	}
	caKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: host}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	sign(base+"-ca.pem", ca, ca, caKey, caKey)
	sign(base+".pem", leaf, ca, key, caKey)
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	s.write(base+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	return base
}

func TestAClusterRunsOnTLSAndCredentialsThroughout(t *testing.T) {
	p := newProject(t, map[string]string{"one.yaml": trivial, "agentloop.yaml": ""})
	s := newSite(p)
	inner, public, broker := s.certify("inner", "127.0.0.1"), s.certify("public", "localhost"), s.certify("nats", "127.0.0.1")
	_, url := s.nats(1, fmt.Sprintf("tls {cert_file: %q, key_file: %q, ca_file: %q, verify: true}\nauthorization {user: loops, password: hunter22}", broker+".pem", broker+".key", broker+"-ca.pem"))
	mint := func(role string) string {
		return decode[struct{ Token string }](t, s.run(0, "token", role, "--role", role, "--config", "config.yaml", "--json").out()).Token
	}
	submitter, worker := mint("submitter"), mint("worker")
	toNATS := []string{"--config", "config.yaml", "--nats", url, "--nats-user", "loops", "--nats-ca", broker + "-ca.pem", "--nats-cert", broker + ".pem", "--nats-key", broker + ".key"}
	refused := s.run(4, append([]string{"serve", "verifier", "--listen", freeAddress(t), "--nats-password", "wrong-one"}, toNATS...)...).err()
	contains(t, refused, "Authorization Violation")
	lacks(t, refused, "wrong-one")
	s.env = append(s.env, "AGENTLOOP_NATS_PASSWORD=hunter22")
	own := []string{"--tls-cert", inner + ".pem", "--tls-key", inner + ".key", "--tls-ca", inner + "-ca.pem"}
	services := s.serveApart(1, slices.Concat(toNATS, own, []string{"--public-cert", public + ".pem", "--public-key", public + ".key"})...)
	s.worker("--ca", inner+"-ca.pem", "--token", worker)

	byName := strings.Replace(s.address, "127.0.0.1", "localhost", 1)
	p.env = append(p.env, "AGENTLOOP_SERVER="+byName, "AGENTLOOP_TOKEN="+submitter)
	p.run(0, "run", "one.yaml", "--ca", public+"-ca.pem")
	contains(t, p.run(4, "list").err(), "if it speaks TLS, give --ca")
	contains(t, p.run(4, "list", "--ca", broker+"-ca.pem").err(), "unknown authority", "give the server's authority with --ca")

	// A gateway whose certificate another authority signed is no service to the memory.
	stranger := s.serve(slices.Concat([]string{"gateway", "--memory-addr", services["memory"][0].address}, toNATS,
		[]string{"--tls-cert", broker + ".pem", "--tls-key", broker + ".key", "--tls-ca", inner + "-ca.pem"})...)
	p.run(0, "list", "--server", stranger.address, "--ca", broker+"-ca.pem")
	p.run(4, "memory", "list", "--server", stranger.address, "--ca", broker+"-ca.pem")
	contains(t, p.run(0, "memory", "list", "--ca", public+"-ca.pem").out(), "CASE-001")

	s.certify("public", "localhost")
	p.await("the renewed certificate", func() bool { return p.start("list", "--ca", public+"-ca.pem").wait() == nil })
}

func TestAServerWithNoSettingsMakesItsOwnToken(t *testing.T) {
	p := newProject(t, map[string]string{"one.yaml": trivial, "agentloop.yaml": ""})
	s := serveAll(p)
	contains(t, p.run(4, "run", "one.yaml").err(), "needs a token")
	p.run(0, "run", "one.yaml", "--token-file", filepath.Join(s.dir, ".agentloop/server/admin.token"))
	contains(t, s.run(2, "serve", "--listen", freeAddress(t)).err(), "another server is using")
}

func TestAMistakeInTheFlagsOfAClusterIsNamed(t *testing.T) {
	p := newProject(t, map[string]string{"one.yaml": trivial, "config.yaml": "namespaces: {default: {}}", "two-words": "a b"})
	for line, want := range map[string]string{
		"serve --no-auth --listen 0.0.0.0:0":                "only on loopback",
		"serve --no-auth --listen :0":                       "only on loopback",
		"serve --no-auth --config config.yaml":              "contradict",
		"serve --config config.yaml --listen 0.0.0.0:0":     "give --tls-cert",
		"serve --no-auth --listen 7420":                     "give HOST:PORT",
		"serve --no-auth --lease 1ms":                       "too short",
		"serve --no-auth --redis localhost":                 "--redis",
		"serve --config missing.yaml":                       "missing.yaml",
		"serve --config config.yaml --tls-cert one.yaml":    "together with its key",
		"serve gatewy --no-auth":                            `no service "gatewy"`,
		"serve verifier --no-auth":                          "give --nats",
		"serve planner --no-auth --nats nats://127.0.0.1:1": "--memory-addr",
		"serve dispatcher --nats nats://127.0.0.1:1":        "give --config",
		"serve memory --nats nats://127.0.0.1:1":            "by certificate",
		"worker":                                            "give --server",
		"worker --server 127.0.0.1:1 --pool a.b":            "--pool",
		"workers":                                           "give --server",
		"run one.yaml --detach":                             "give --server",
		"list --namespace team-a":                           "give --server",
		"list --server 127.0.0.1":                           "give HOST:PORT",
		"list --server 127.0.0.1:1 --namespace Team":        "lower-case",
		"list --server 127.0.0.1:1 --token-file two-words":  "more than a token",
		"list --server 127.0.0.1:1 --ca one.yaml":           "holds no certificate",
	} {
		contains(t, p.run(2, strings.Fields(line)...).err(), want)
	}
	contains(t, p.run(4, "list", "--server", freeAddress(t)).err(), "cannot be reached", "connection refused")
}
