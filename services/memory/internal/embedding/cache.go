package embedding

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

const (
	cachePage    = 256
	cacheTimeout = 10 * time.Second
)

// key is a hash of a text.
type key [16]byte

func keyOf(text string) key {
	sum := sha256.Sum256([]byte(text))
	return key(sum[:])
}

// cache mirrors one model's vectors from a stream that all replicas share.
// A message is a dimension, then that many bytes after each key.
type cache struct {
	js              jetstream.JetStream
	stream          jetstream.StreamConfig
	subject         string
	created         time.Time
	lastSequence    uint64
	vectors         map[sizedKey]*vector
	latestDimension int
}

type sizedKey struct {
	key
	dimension int
}

func newCache(js jetstream.JetStream, replicas int, namespace, model string) *cache {
	prefix := "embeddings." + namespace + "."
	return &cache{
		js: js, subject: fmt.Sprintf("%s%x", prefix, keyOf(model)), vectors: map[sizedKey]*vector{},
		stream: jetstream.StreamConfig{Name: "embeddings-" + namespace, Subjects: []string{prefix + "*"}, Replicas: max(1, replicas), AllowDirect: true},
	}
}

// open makes the stream if it is missing: an operator may delete it at any time.
func (c *cache) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	stream, err := c.js.Stream(ctx, c.stream.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = c.js.CreateStream(ctx, c.stream)
	}
	if err != nil {
		return c.fault(err)
	}
	if created := stream.CachedInfo().Created; !created.Equal(c.created) {
		c.created, c.lastSequence = created, 0
	}
	return nil
}

// catchUp reads what has been added. To miss some costs only their embedding again.
func (c *cache) catchUp(ctx context.Context) error {
	for {
		before := c.lastSequence
		if err := c.readPage(ctx); err != nil {
			return c.fault(err)
		}
		if c.lastSequence == before {
			return nil
		}
	}
}

func (c *cache) readPage(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	page := broker.Page{Stream: c.stream.Name, Subject: c.subject, From: c.lastSequence + 1, Count: cachePage}
	return broker.ReadPage(ctx, c.js, page, func(message *jetstream.RawStreamMsg) error {
		c.lastSequence = message.Sequence
		c.absorb(message.Data)
		return nil
	})
}

func (c *cache) absorb(message []byte) {
	dimension, width := binary.Uvarint(message)
	if width <= 0 || dimension == 0 || dimension > uint64(len(message)) {
		return
	}
	size := len(key{}) + int(dimension)
	for record := range slices.Chunk(message[width:], size) {
		if len(record) < size {
			return
		}
		values := make([]int8, dimension)
		for i, value := range record[len(key{}):] {
			values[i] = int8(value)
		}
		if at := (sizedKey{key(record), len(values)}); c.vectors[at] == nil {
			c.vectors[at] = newVector(values)
		}
		c.latestDimension = len(values)
	}
}

// add keeps the vectors that have that dimension. A blank one is kept only until the process ends.
func (c *cache) add(ctx context.Context, dimension int, keys []key, vectors []*vector) error {
	message := binary.AppendUvarint(nil, uint64(dimension))
	for i, v := range vectors {
		if fits(v, dimension) {
			c.vectors[sizedKey{keys[i], dimension}] = v
		}
		if v != blank && fits(v, dimension) {
			message = append(message, keys[i][:]...)
			for _, value := range v.values {
				message = append(message, byte(value))
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	if _, err := c.js.Publish(ctx, c.subject, message); err != nil {
		return c.fault(err)
	}
	return nil
}

func (c *cache) fault(err error) error {
	return fmt.Errorf("their cache, the stream %s, failed (%w); see that NATS is up and has room", c.stream.Name, err)
}
