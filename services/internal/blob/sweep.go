package blob

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// keptSuffix cannot end a namespace, which has no underscore.
const keptSuffix = "_kept"

// Kept returns a namespace's second Store, which no sweep touches.
func (b *Buckets) Kept(namespace string) *Store {
	return b.Store(namespace + keptSuffix)
}

// Expire says that unused blobs are swept at this age. Call it before the Buckets are used.
func (b *Buckets) Expire(age time.Duration) {
	if age > 0 {
		b.fresh = min(b.fresh, age/4)
	}
}

// References gives visit every blob that is in use in a namespace.
type References func(ctx context.Context, namespace string, visit func(*eventsv1.Blob)) error

// Sweep removes the blobs that are not in use and were last stored before cutoff, and returns how many.
func (b *Buckets) Sweep(ctx context.Context, cutoff time.Time, inUse References) (removed int, failures error) {
	var namespaces []string
	names := b.js.ObjectStoreNames(ctx)
	for name := range names.Name() {
		if namespace, ours := strings.CutPrefix(name, bucketPrefix); ours && !strings.HasSuffix(namespace, keptSuffix) {
			namespaces = append(namespaces, namespace)
		}
	}
	for _, namespace := range namespaces {
		count, err := bucket{b, namespace}.sweep(ctx, cutoff, inUse)
		removed, failures = removed+count, errors.Join(failures, err)
	}
	return removed, errors.Join(failures, names.Error())
}

func (b bucket) sweep(ctx context.Context, cutoff time.Time, inUse References) (removed int, err error) {
	objects, err := b.objects(ctx)
	if err != nil {
		return 0, err
	}
	all, err := objects.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return 0, err
	}
	stream, err := b.all.js.Stream(ctx, "OBJ_"+bucketPrefix+b.namespace)
	if err == nil {
		err = b.dropUnnamed(ctx, stream, all, cutoff)
	}
	if err != nil {
		return 0, err
	}
	unused := map[string]bool{}
	for _, info := range all {
		if info.ModTime.Before(cutoff) {
			unused[info.Name] = true
		}
	}
	if len(unused) == 0 {
		return 0, nil
	}
	if err := inUse(ctx, b.namespace, func(blob *eventsv1.Blob) { delete(unused, blob.GetSha256()) }); err != nil {
		return 0, err
	}
	for name := range unused {
		gone, err := remove(ctx, stream, objects, name, cutoff)
		if err != nil {
			return removed, err
		}
		if gone {
			removed++
		}
	}
	return removed, nil
}

// dropUnnamed removes the chunks of uploads that were cut off before cutoff.
func (b bucket) dropUnnamed(ctx context.Context, stream jetstream.Stream, named []*jetstream.ObjectInfo, cutoff time.Time) error {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(chunkSubject(&jetstream.ObjectInfo{Bucket: bucketPrefix + b.namespace, NUID: "*"})))
	if err != nil {
		return err
	}
	uploads := info.State.Subjects
	// Every subject is an upload's or a name. If the list lacks a name, its bytes would pass for unnamed.
	if info.State.NumSubjects != uint64(len(uploads)+len(named)) {
		return nil
	}
	for _, object := range named {
		delete(uploads, chunkSubject(object))
	}
	for subject := range uploads {
		last, err := stream.GetLastMsgForSubject(ctx, subject)
		if err == nil && last.Time.Before(cutoff) {
			err = stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
		}
		if ignoreMissing(err) != nil {
			return err
		}
	}
	return nil
}

// remove spares a blob that was reused meanwhile. The library's Delete would not, and would leave a marker for ever.
func remove(ctx context.Context, stream jetstream.Stream, objects jetstream.ObjectStore, name string, cutoff time.Time) (bool, error) {
	info, err := objects.GetInfo(ctx, name)
	if err != nil {
		return false, ignoreMissing(err)
	}
	meta, err := stream.GetLastMsgForSubject(ctx, metaSubject(info))
	if err != nil || !meta.Time.Before(cutoff) {
		return false, ignoreMissing(err)
	}
	if err := stream.Purge(ctx, jetstream.WithPurgeSubject(meta.Subject), jetstream.WithPurgeSequence(meta.Sequence+1)); err != nil {
		return false, err
	}
	if now, err := objects.GetInfo(ctx, name); ignoreMissing(err) != nil || err == nil && now.NUID == info.NUID {
		return false, err
	}
	return true, stream.Purge(ctx, jetstream.WithPurgeSubject(chunkSubject(info)))
}

func ignoreMissing(err error) error {
	if errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	return err
}
