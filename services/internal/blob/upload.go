package blob

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Every chunk is a synced write, so they are as large as a message allows.
const chunkSize = 512 << 10

// upload names an object only once every chunk is acknowledged. The library's Put names it
// sooner, and purges the chunks after any error. An election then leaves a name without
// bytes, which no later upload would mend.
func (b bucket) upload(ctx context.Context, blob *eventsv1.Blob, content io.Reader) error {
	info := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: blob.GetSha256(), Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkSize}},
		Bucket:     bucketPrefix + b.namespace, NUID: rand.Text(),
	}
	if err := b.sendChunks(ctx, &info, Verified(content, blob)); err != nil {
		b.discardChunks(ctx, &info)
		return err
	}
	// Another replica may have stored the same bytes meanwhile.
	if present, err := b.Has(ctx, info.Name); err != nil || present {
		b.discardChunks(ctx, &info)
		return err
	}
	meta, err := json.Marshal(info)
	if err != nil {
		return err
	}
	// After an error the name may be stored all the same, so the chunks stay.
	_, err = b.all.js.PublishMsg(ctx, &nats.Msg{
		Subject: metaSubject(&info), Data: meta, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}},
	})
	return err
}

func (b bucket) sendChunks(ctx context.Context, info *jetstream.ObjectInfo, content io.Reader) error {
	sum := sha256.New()
	for {
		chunk, err := io.ReadAll(io.LimitReader(content, chunkSize))
		if err != nil || len(chunk) == 0 {
			info.Digest = jetstream.GetObjectDigestValue(sum)
			return err
		}
		if _, err := b.all.js.Publish(ctx, chunkSubject(info), chunk); err != nil {
			return err
		}
		sum.Write(chunk)
		info.Chunks, info.Size = info.Chunks+1, info.Size+uint64(len(chunk))
	}
}

// discardChunks may fail, which costs only space.
func (b bucket) discardChunks(ctx context.Context, info *jetstream.ObjectInfo) {
	ctx = context.WithoutCancel(ctx)
	if stream, err := b.all.js.Stream(ctx, "OBJ_"+info.Bucket); err == nil {
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(chunkSubject(info)))
	}
}

func metaSubject(info *jetstream.ObjectInfo) string {
	return "$O." + info.Bucket + ".M." + base64.URLEncoding.EncodeToString([]byte(info.Name))
}

func chunkSubject(info *jetstream.ObjectInfo) string { return "$O." + info.Bucket + ".C." + info.NUID }
