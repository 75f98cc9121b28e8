package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// Fetcher downloads sources, within the user's settings.
type Fetcher struct {
	// Allow lists the addresses that it may reach besides public ones.
	Allow   []netip.Prefix
	Timeout time.Duration
	MaxSize int64
	// Reading, if set, is told of each source that may take seconds: a PDF or a URL.
	Reading func(origin string)
}

type privateError struct{ address netip.Addr }

func (e *privateError) Error() string {
	return fmt.Sprintf("leads to %s, a private, loopback or link-local address", e.address)
}

// permit runs as each connection is made, so neither a redirect nor a name
// that resolves differently the second time gets past it.
func (f Fetcher) permit(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := target.Addr().Unmap().WithZone("")
	if Public(ip) || slices.ContainsFunc(f.Allow, func(allowed netip.Prefix) bool { return allowed.Contains(ip) }) {
		return nil
	}
	return &privateError{ip}
}

// get returns what is at an address, and its content type.
func (f Fetcher) get(ctx context.Context, address *url.URL) (content []byte, contentType string, err error) {
	limited, cancel := context.WithTimeout(ctx, f.Timeout)
	defer cancel()
	content, contentType, err = f.download(limited, address)
	failed := &UnreadableError{Name: address.Redacted()}
	switch private, isPrivate := errors.AsType[*privateError](err); {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case isPrivate:
		failed.Cause, failed.Remedy = private.Error(), fmt.Sprintf(`if you trust it, put "fetch: {allow_private: [%q]}" in agentloop.yaml`, private.address)
	case err != nil && limited.Err() != nil:
		failed.Cause, failed.Remedy = fmt.Sprintf("did not arrive within %v", f.Timeout), "try again, or raise fetch.timeout"
	case err != nil:
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		failed.Cause, failed.Remedy = "could not be fetched: "+err.Error(), "check the address, or save the page and pass the file"
	case int64(len(content)) > f.MaxSize:
		failed.Cause, failed.Remedy = "is over "+humanize.IBytes(uint64(f.MaxSize)), "raise fetch.max_size"
	default:
		return content, contentType, nil
	}
	return nil, "", failed
}

func (f Fetcher) download(ctx context.Context, address *url.URL) ([]byte, string, error) {
	// With a proxy, permit would see only the proxy's address.
	transport := &http.Transport{DialContext: (&net.Dialer{Control: f.permit}).DialContext, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("User-Agent", "agentloop")
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, "", fmt.Errorf("the server answered %s", response.Status)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, min(f.MaxSize, MaxSize)+1))
	return content, response.Header.Get("Content-Type"), err
}
