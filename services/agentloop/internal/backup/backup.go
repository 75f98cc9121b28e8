// Package backup writes a namespace to one file, and reads it into another.
//
// The file is a zip archive, so its cases can be read without agentloop:
//
//	manifest.json     the format, and what the file holds
//	records           loops, counts and outcomes: Record messages, each after its length
//	artifacts/SHA256  every artifact that a record names, unless it is inline
//	cases/FOLDER/NAME each case file
package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/spool"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
)

const (
	manifestName    = "manifest.json"
	recordsName     = "records"
	artifactsPrefix = "artifacts/"
	casesPrefix     = "cases/"
)

// Namespace is what is backed up, or restored into.
type Namespace struct {
	Name    string
	History servicev1.BackupServiceClient
	Blobs   *blob.Store
	Cases   Cases
}

// Manifest says what a backup holds.
type Manifest struct {
	Format    int       `json:"format"`
	Namespace string    `json:"namespace"`
	Made      time.Time `json:"made"`
	Loops     int       `json:"loops"`
	Artifacts int       `json:"artifacts"`
	Cases     int       `json:"cases"`
	// Missing names what could not be read, with the cause.
	Missing []string `json:"missing"`
}

// Write backs a namespace up while its loops run. What is lost already is
// listed as missing, so that it does not cost the rest.
func (n Namespace) Write(ctx context.Context, out io.Writer) (Manifest, error) {
	w := writer{Writer: zip.NewWriter(out), Manifest: Manifest{Format: storeformat.Current, Namespace: n.Name, Made: time.Now().UTC(), Missing: []string{}}}
	artifacts, err := w.records(ctx, n.History)
	for _, hash := range slices.Sorted(maps.Keys(artifacts)) {
		if err == nil {
			err = w.artifact(ctx, n.Blobs, artifacts[hash])
		}
	}
	// Cases come last, so that every case that a loop here has written is among them.
	if err == nil {
		err = n.Cases.Each(ctx, w.caseFile)
	}
	if err == nil {
		manifest, _ := json.MarshalIndent(w.Manifest, "", "  ") // it has nothing that JSON lacks
		err = w.put(manifestName, manifest)
	}
	return w.Manifest, errors.Join(err, w.Close())
}

type writer struct {
	*zip.Writer
	Manifest
}

func (w *writer) create(name string) (io.Writer, error) {
	return w.CreateHeader(&zip.FileHeader{Name: name, Comment: sealOf(name), Method: zip.Deflate, Modified: w.Made})
}

// sealOf is an entry's comment, since a zip's checksums leave out the names.
func sealOf(name string) string { return blob.Hash([]byte(name))[:8] }

func (w *writer) put(name string, content []byte) error {
	entry, err := w.create(name)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

// records returns the artifacts that they name.
func (w *writer) records(ctx context.Context, history servicev1.BackupServiceClient) (map[string]*eventsv1.Blob, error) {
	entry, err := w.create(recordsName)
	if err != nil {
		return nil, err
	}
	artifacts := map[string]*eventsv1.Blob{}
	stream, err := history.Export(ctx, &servicev1.ExportRequest{})
	for err == nil {
		var next *servicev1.ExportResponse
		if next, err = stream.Recv(); errors.Is(err, io.EOF) {
			return artifacts, nil
		} else if err != nil {
			break
		}
		blob.Each(next, func(named *eventsv1.Blob) {
			if !blob.IsInline(named) {
				artifacts[named.GetSha256()] = named
			}
		})
		if next.GetRecord().GetLoop() != nil {
			w.Loops++
		}
		_, err = protodelim.MarshalTo(entry, next.GetRecord())
	}
	return nil, err
}

// artifact goes by way of a file, since a zip entry cannot be taken back.
func (w *writer) artifact(ctx context.Context, blobs *blob.Store, named *eventsv1.Blob) error {
	content, err := spool.Fill(func(to io.Writer) error { return blobs.Copy(ctx, to, named) })
	if code := status.Code(err); code == codes.NotFound || code == codes.DataLoss || errors.Is(err, blob.ErrCorrupt) {
		w.Missing = append(w.Missing, fmt.Sprintf("the artifact %s, which the store has lost", named.GetSha256()))
		return nil
	} else if err != nil {
		return err
	}
	defer content.Close()
	entry, err := w.create(artifactsPrefix + named.GetSha256())
	if err == nil {
		_, err = io.Copy(entry, content)
	}
	w.Artifacts++
	return err
}

func (w *writer) caseFile(file string, content []byte, unreadable error) error {
	if unreadable != nil {
		w.Missing = append(w.Missing, fmt.Sprintf("the case %q: %v", file, unreadable))
		return nil
	}
	w.Cases++
	return w.put(casesPrefix+file, content)
}
