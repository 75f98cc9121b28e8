package client

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Files returns the verified files and notes of a completed loop, by path, for [Client.Download].
// Given a stage, it returns that stage's own work instead, be it verified, waiting or refused.
func (c *Client) Files(ctx context.Context, id, stage string) (map[string]*eventsv1.Blob, error) {
	files, request := map[string]*eventsv1.Blob{}, &servicev1.GetFilesRequest{Namespace: c.namespace, Id: id, Stage: stage}
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := call(ctx, c.gateway.GetFiles, request)
		if err != nil {
			return nil, err
		}
		for _, change := range slices.Concat(page.GetFiles(), page.GetNotes()) {
			if change.GetAfter() != nil {
				files[change.GetPath()] = change.GetAfter().GetBlob()
			}
		}
		request.PageToken = page.GetNextPageToken()
	}
	return files, nil
}

// Download writes a blob to w as it arrives, and checks its hash. After an error, discard what was written.
func (c *Client) Download(ctx context.Context, w io.Writer, blob *eventsv1.Blob) error {
	if blob == nil {
		return fs.ErrNotExist
	}
	return outcome(ctx, c.artifacts.Copy(ctx, w, blob))
}

// ReadFile returns one verified file of a completed loop, with its hash checked.
// If the loop has no such file, the error is an [fs.ErrNotExist].
func (c *Client) ReadFile(ctx context.Context, id, path string) ([]byte, error) {
	files, err := c.Files(ctx, id, "")
	if err != nil {
		return nil, err
	}
	if files[path] == nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	content, err := c.artifacts.Get(ctx, files[path])
	return content, outcome(ctx, err)
}
