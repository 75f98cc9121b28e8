package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxErrorBytes  = 64 << 10
	maxAnswerBytes = 256 << 20
)

var (
	errCut     = errors.New("the answer broke off before its end")
	errStalled = errors.New("the server stopped answering")
	errWebPage = errors.New("the answer is a web page")
)

// transport is the SDKs' HTTP client. It gives them only event streams: a
// rejection becomes an *apiError, since compatible servers word theirs in shapes
// that the SDKs drop, and a whole answer is recast as events.
type transport struct {
	endpoint
	asEvents func(answer []byte) string
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	watchdog := time.AfterFunc(t.patience, func() { cancel(errStalled) })
	body := &watchedBody{cause: func() error { return context.Cause(ctx) }, alive: func() { watchdog.Reset(t.patience) }}
	release := func() {
		watchdog.Stop()
		cancel(nil)
	}
	request = request.WithContext(ctx)
	if t.base.RawQuery != "" {
		request.URL.RawQuery = t.base.RawQuery
	}
	response, err := http.DefaultClient.Do(request) //nolint:gosec // The address is the user's own setting.
	if err != nil {
		defer release()
		return nil, body.explain(err)
	}
	body.source, body.release = response.Body, release
	events, err := t.events(response, io.LimitReader(body, maxAnswerBytes))
	if err != nil {
		_ = body.Close()
		return nil, err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{events, body}
	return response, nil
}

func (t transport) events(response *http.Response, body io.Reader) (io.Reader, error) {
	if response.StatusCode >= http.StatusMultipleChoices {
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // The status says enough.
		return nil, newAPIError(response.StatusCode, response.Header, string(text))
	}
	// The content type is no guide: servers get it wrong both ways.
	reader := bufio.NewReader(body)
	first, err := firstByte(reader)
	switch {
	case err != nil:
		return nil, err
	case first == '<':
		return nil, errWebPage
	case first != '{':
		// The SDKs drop a last event that no blank line follows.
		return io.MultiReader(reader, strings.NewReader("\n\n")), nil
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	var answer bytes.Buffer
	if json.Compact(&answer, text) != nil {
		return nil, errCut
	}
	if gjson.GetBytes(text, "error").Type != gjson.Null {
		return nil, newAPIError(0, response.Header, string(text))
	}
	return strings.NewReader(t.asEvents(answer.Bytes())), nil
}

func firstByte(reader *bufio.Reader) (byte, error) {
	for {
		next, err := reader.ReadByte()
		if errors.Is(err, io.EOF) {
			return 0, errCut
		} else if err != nil {
			return 0, err
		}
		if next > ' ' {
			return next, reader.UnreadByte()
		}
	}
}

// event returns a server-sent event whose data has a type and some more members.
func event(kind, members string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, members)
}

// watchedBody tells a watchdog of each sign of life.
type watchedBody struct {
	source         io.ReadCloser
	alive, release func()
	cause          func() error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.alive()
	return n, b.explain(err)
}

func (b *watchedBody) explain(err error) error {
	if err != nil && errors.Is(b.cause(), errStalled) {
		return errStalled
	}
	return err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.source.Close()
}
