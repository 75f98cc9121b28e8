// Package sameorigin keeps other sites' web pages from calling an HTTP server.
package sameorigin

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Check refuses a request that a page of another origin made.
func Check(r *http.Request) error {
	if err := CheckHost(r); err != nil {
		return err
	}
	origin, own := r.Header.Get("Origin"), "https://"+r.Host
	if r.TLS == nil {
		own = "http://" + r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	if origin != "" && !strings.EqualFold(origin, own) || site == "cross-site" || site == "same-site" {
		return errors.New("a web page of another origin may not call this API")
	}
	return nil
}

// CheckHost refuses a page whose own name has been pointed at 127.0.0.1. It
// counts as the same origin, and only its Host gives it away.
func CheckHost(r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(host)
	if r.TLS != nil || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback() {
		return nil
	}
	return fmt.Errorf("without TLS, the Host must be localhost or a loopback address, not %.80q", r.Host)
}
