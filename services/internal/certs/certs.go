// Package certs makes TLS configurations from files that may be replaced at any
// time, as they are when a certificate is renewed.
package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"
)

// Files name PEM files. Any may be empty.
type Files struct {
	// Cert and Key are served, and shown to other services.
	Cert, Key string
	// PublicCert and PublicKey are served to the callers who ask for one of their names.
	PublicCert, PublicKey string
	// CA signs the other side. Without it a client trusts the system's
	// authorities, and a server knows no caller by its certificate.
	CA string
}

const rereadAfter = time.Second

// Source holds what the files said when they were last sound.
type Source struct {
	files Files

	mu      sync.Mutex
	current material
	read    time.Time
}

type material struct {
	own, served []tls.Certificate
	authorities *x509.CertPool
}

// Load reads the files.
func Load(files Files) (*Source, error) {
	current, err := files.load()
	return &Source{files: files, current: current, read: time.Now()}, err
}

func (f Files) load() (m material, err error) {
	if m.own, err = loadPair(f.Cert, f.Key); err != nil {
		return m, err
	}
	public, err := loadPair(f.PublicCert, f.PublicKey)
	if m.served = slices.Concat(m.own, public); err != nil || f.CA == "" {
		return m, err
	}
	text, err := readPEM(f.CA)
	if m.authorities = x509.NewCertPool(); err == nil && !m.authorities.AppendCertsFromPEM(text) {
		err = fmt.Errorf("%s holds no certificate; give a PEM file with a line -----BEGIN CERTIFICATE-----", f.CA)
	}
	return m, err
}

func loadPair(certFile, keyFile string) ([]tls.Certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, fmt.Errorf("%s was given alone; give a certificate together with its key", certFile+keyFile)
	}
	cert, certErr := readPEM(certFile)
	key, keyErr := readPEM(keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s are no certificate and key: %w; give both in PEM, the key without a passphrase", certFile, keyFile, err)
	}
	return []tls.Certificate{pair}, nil
}

func readPEM(file string) ([]byte, error) {
	text, err := os.ReadFile(file)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

func (s *Source) material() material {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) > rereadAfter {
		if renewed, err := s.files.load(); err == nil {
			s.current = renewed
		} else {
			slog.Warn("kept the old certificates", "error", err)
		}
		s.read = time.Now()
	}
	return s.current
}

// Server returns the configuration for one new connection. A caller need show
// no certificate, since probes and people have none.
func (s *Source) Server() *tls.Config {
	m := s.material()
	config := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: m.served}
	if m.authorities != nil {
		config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, m.authorities
	}
	return config
}

// Client returns the configuration for one new connection.
func (s *Source) Client() *tls.Config {
	m := s.material()
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: m.own, RootCAs: m.authorities}
}
