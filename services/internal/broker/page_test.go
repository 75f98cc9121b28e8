package broker_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func TestAPageIsEmptyOnlyIfNATSSaysSo(t *testing.T) {
	t.Parallel()
	js := natstest.JetStream(t)
	if _, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "notes", Subjects: []string{"notes.*"}, AllowDirect: true}); err != nil {
		t.Fatal(err)
	}
	for _, subject := range []string{"notes.a", "notes.b", "notes.a"} {
		if _, err := js.Publish(t.Context(), subject, nil); err != nil {
			t.Fatal(err)
		}
	}
	read := func(js jetstream.JetStream, page broker.Page) (got []uint64, err error) {
		err = broker.ReadPage(t.Context(), js, page, func(message *jetstream.RawStreamMsg) error {
			got = append(got, message.Sequence)
			return nil
		})
		return got, err
	}
	for page, want := range map[broker.Page][]uint64{
		{Stream: "notes", From: 1, Count: 2}:                     {1, 2},
		{Stream: "notes", From: 1, Count: 9, Subject: "notes.a"}: {1, 3},
		{Stream: "notes", From: 4, Count: 9}:                     nil,
	} {
		if got, err := read(js, page); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: %v, %v; want %v", page, got, err, want)
		}
	}

	// A frozen server takes the request and never answers.
	if _, err := js.Conn().Subscribe("$JS.API.DIRECT.GET.frozen", func(*nats.Msg) {}); err != nil {
		t.Fatal(err)
	}
	hasty, err := jetstream.New(js.Conn(), jetstream.WithDefaultTimeout(50*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := read(hasty, broker.Page{Stream: "frozen", From: 1, Count: 1}); !errors.Is(err, nats.ErrTimeout) {
		t.Errorf("a read that got no answer ended with %v", err)
	}
}
