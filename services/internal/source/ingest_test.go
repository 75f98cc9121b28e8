package source_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/source"
)

func TestPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
		false: `127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 0.0.0.0 0.1.2.3 224.0.0.1 255.255.255.255
			:: ::1 fe80::1%eth0 fd00:ec2::254 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a9fe:a9fe 2002:c0a8:101::`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if source.Public(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %t", address, want)
			}
		}
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var loopback = source.Fetcher{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, Timeout: time.Minute, MaxSize: 100}

func TestIngest(t *testing.T) {
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Page ", served.Add(1)) }))
	defer server.Close()
	withPassword := strings.Replace(server.URL, "//", "//me:hunter2@", 1)
	dir, out := folderOf(t, map[string]string{
		"a.txt": "abc", "sub/b.html": "<p>Hello", "sub/b_files/logo.png": "\x00", ".DS_Store": "\x00",
		"links.md": "# Links\n- " + server.URL + "/news\n- " + server.URL + "/news\n- " + withPassword + "/news?2\n",
	}), t.TempDir()
	if err := loopback.Ingest(t.Context(), dir, out); err != nil {
		t.Fatal(err)
	}
	var manifest source.Manifest
	written, err := os.ReadFile(filepath.Join(out, source.ManifestFile))
	if err = errors.Join(err, json.Unmarshal(written, &manifest)); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range manifest.Sources {
		text, _ := os.ReadFile(filepath.Join(out, entry.Text))
		got = append(got, entry.Name+": "+strings.TrimSpace(string(text)))
	}
	if !slices.Equal(got, []string{"a.txt: abc", "127.0.0.1-news.html: Page 1", "127.0.0.1-news-2.html: Page 2", "sub/b.html: Hello"}) {
		t.Errorf("got %q", got)
	}
	if !strings.HasPrefix(manifest.Sources[0].SHA256, "ba7816bf") || manifest.Sources[1].Origin != server.URL+"/news" || strings.Contains(string(written), "hunter2") {
		t.Errorf("the manifest is %s", written)
	}
}

func TestIngestRefusesALinkOutAndAnEmptyFolder(t *testing.T) {
	dir := folderOf(t, map[string]string{"secret.txt": "x", "docs/a.txt": "x", "none/.keep": ""})
	if err := os.Symlink("../secret.txt", filepath.Join(dir, "docs/link.txt")); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{"docs": "link.txt is a link", "none": "holds no source"} {
		if err := loopback.Ingest(t.Context(), filepath.Join(dir, folder), t.TempDir()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestFetchLimits(t *testing.T) {
	forbidden := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a refused address was reached") }))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0")
	if err != nil {
		if listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0"); err != nil {
			t.Fatal(err)
		}
	}
	_ = forbidden.Listener.Close() // never used
	forbidden.Listener = listener
	forbidden.Start()
	defer forbidden.Close()
	routes := http.NewServeMux()
	routes.Handle("/away", http.RedirectHandler(forbidden.URL, http.StatusFound))
	routes.Handle("/round", http.RedirectHandler("/round", http.StatusFound))
	routes.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", 101)) })
	routes.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	server := httptest.NewServer(routes)
	defer server.Close()
	strict, hasty := loopback, loopback
	strict.Allow, hasty.Timeout = nil, 50*time.Millisecond
	for _, c := range []struct {
		fetcher    source.Fetcher
		text, want string
	}{
		{strict, server.URL, "leads to 127.0.0.1, a private"},
		{loopback, server.URL + "/away", "a private, loopback"},
		{loopback, server.URL + "/round", "redirects"},
		{loopback, server.URL + "/large", "is over 100 B"},
		{loopback, server.URL + "/missing", "404"},
		{hasty, server.URL + "/slow", "did not arrive within 50ms"},
		{loopback, "docs/report.pdf", "put an @ before"},
	} {
		if err := c.fetcher.IngestURLs(t.Context(), c.text, t.TempDir()); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}
