package broker

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// pullGrace is how long after a pull's end NATS may take to say so.
const pullGrace = time.Second

// Pull asks a consumer for count messages, and has NATS wait for them no longer than wait.
// It is the library's Fetch, except that messages which are on their way when it gives up
// go back at once. Fetch drops them, and they then wait out their whole lease.
func Pull(ctx context.Context, conn *nats.Conn, consumer *jetstream.ConsumerInfo, count int, wait time.Duration) (messages []*nats.Msg, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait+pullGrace)
	defer cancel()
	arrived := make(chan *nats.Msg)
	inbox, err := conn.Subscribe(conn.NewInbox(), func(message *nats.Msg) {
		select {
		case arrived <- message:
		case <-ctx.Done():
			if message.Reply != "" {
				_ = message.Nak()
			}
		}
	})
	if err != nil {
		return nil, err
	}
	// Both fail only if the connection has closed.
	stop := inbox.Unsubscribe
	defer func() { _ = stop() }()

	subject := jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + consumer.Stream + "." + consumer.Name
	if err := conn.PublishRequest(subject, inbox.Subject, fmt.Appendf(nil, `{"batch":%d,"expires":%d}`, count, max(wait, time.Millisecond))); err != nil {
		return nil, err
	}
	for len(messages) < count {
		select {
		case <-ctx.Done():
			stop = inbox.Drain
			return messages, nil
		case message := <-arrived:
			if message.Reply == "" {
				return messages, endOfPull(message.Header)
			}
			messages = append(messages, message)
		}
	}
	return messages, nil
}

func endOfPull(header nats.Header) error {
	switch status := header.Get("Status"); status {
	case "404", "408":
		return nil
	case "503":
		return nats.ErrNoResponders
	default:
		// The consumer was deleted, has a new leader, or has too many pulls.
		return fmt.Errorf("%w: %s %s", jetstream.ErrNoStreamResponse, status, header.Get("Description"))
	}
}
