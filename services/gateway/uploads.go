package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const (
	maxPacks = 16
	// parallelReads is how many reads of the store one request has in flight.
	parallelReads = 16
)

func (g *gateway) checkInputs(inputs map[string]*eventsv1.Input) error {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		field, input := keyed("inputs", name), inputs[name]
		if size, most := int64(len(input.GetText())), max(g.Limits.Goal, maxTextBytes); size > most {
			return rpc.BadField(field+".text", "it is %d bytes, over the limit of %d; pass it as a file, or raise limits.goal", size, most)
		}
		if err := workspace.CheckInput(name, input); err != nil {
			return rpc.BadField(field, "%v", err)
		}
		// Their order must not change the fingerprint.
		slices.SortFunc(input.GetFiles(), func(a, b *eventsv1.FileChange) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	}
	return nil
}

// checkUploaded spares a loop that could only wait for bytes that never come.
func (g *gateway) checkUploaded(ctx context.Context, namespace string, request *servicev1.SubmitRequest) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	check := func(field string, named *eventsv1.Blob) {
		if blob.IsInline(named) {
			return
		}
		group.Go(func() error {
			size, err := g.Blobs.Size(ctx, namespace, named.GetSha256())
			if errors.Is(err, blob.ErrNotFound) {
				return neverUploaded(field, named.GetSha256())
			} else if err == nil && size != named.GetSize() {
				return rpc.BadField(field, "the artifact %.12s has %d bytes, not %d; correct its size", named.GetSha256(), size, named.GetSize())
			}
			return err
		})
	}
	for name, input := range request.GetInputs() {
		for _, file := range input.GetFiles() {
			check(keyed(keyed("inputs", name)+".files", file.GetPath()), file.GetAfter().GetBlob())
		}
	}
	for i, pack := range request.GetSnapshot().GetPacks() {
		check(fmt.Sprintf("snapshot.packs[%d]", i), pack)
	}
	return group.Wait()
}

func neverUploaded(field, sha256 string) error {
	return rpc.BadField(field, "the artifact %.12s is not in this namespace; upload it first", sha256)
}

func checkHash(field, sha256 string) error {
	if !blob.IsHash(sha256) {
		return rpc.BadField(field, "%.70q is not a SHA-256 in lower-case hex", sha256)
	}
	return nil
}

var treeID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// checkSnapshot goes as far as it can without git, which only workers have.
func (g *gateway) checkSnapshot(ctx context.Context, namespace string, snapshot *eventsv1.Snapshot) error {
	switch packs := len(snapshot.GetPacks()); {
	case snapshot == nil:
		return nil
	case !treeID.MatchString(snapshot.GetTree()):
		return rpc.BadField("snapshot.tree", "%.70q is not the ID of a git tree; give what `git rev-parse HEAD^{tree}` prints", snapshot.GetTree())
	case packs == 0 || packs > maxPacks:
		return rpc.BadField("snapshot.packs", "there are %d; give 1 to %d git packs that hold the tree", packs, maxPacks)
	}
	for i, pack := range snapshot.GetPacks() {
		content, err := g.Blobs.Store(namespace).Open(ctx, pack)
		if err != nil {
			return err
		}
		head, err := io.ReadAll(io.LimitReader(content, 4))
		if err = errors.Join(err, content.Close()); err != nil {
			return err
		}
		if string(head) != "PACK" {
			return rpc.BadField(fmt.Sprintf("snapshot.packs[%d]", i), "it is no git pack; make one with `git pack-objects --stdout`")
		}
	}
	return nil
}

// checkSources refuses text where documents are wanted. The CLI fetches URLs and
// packs a single file before it submits; no gate could cite them as they are.
func checkSources(submitted *eventsv1.Submitted) error {
	for _, spec := range submitted.GetPipeline().GetInputs() {
		input := submitted.GetInputs()[spec.GetName()]
		isFolder := len(input.GetFiles()) > 0 && input.GetFiles()[0].GetPath() != input.GetText()
		if spec.GetSources() && strings.TrimSpace(input.GetText()) != "" && !isFolder {
			return rpc.BadField(keyed("inputs", spec.GetName()), `it must be a folder of documents; upload each, and name it in files as "%s/FILE"`, spec.GetName())
		}
	}
	return nil
}
