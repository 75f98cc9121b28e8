package httpapi

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

const (
	artifactRoute = "/v1/namespaces/{namespace}/artifacts/{sha256}"
	fileRoute     = "/v1/namespaces/{namespace}/loops/{id}/files/{path=**}"
	bytesType     = "application/octet-stream"
)

// raw serves the routes whose bodies are bytes. It holds one chunk at a time.
type raw struct {
	gateway   servicev1.GatewayServiceClient
	artifacts servicev1.ArtifactServiceClient
}

func (a raw) register(mux *runtime.ServeMux) error {
	handle := func(method, route string, serve func(http.ResponseWriter, *http.Request, map[string]string) error) error {
		return mux.HandlePath(method, route, func(w http.ResponseWriter, r *http.Request, path map[string]string) {
			if err := serve(w, r, path); err != nil {
				writeError(w, err)
			}
		})
	}
	return errors.Join(
		handle(http.MethodPut, artifactRoute, a.upload), handle(http.MethodGet, artifactRoute, a.download),
		handle(http.MethodHead, artifactRoute, a.has), handle(http.MethodGet, fileRoute, a.file),
	)
}

func (a raw) upload(w http.ResponseWriter, r *http.Request, path map[string]string) error {
	if r.ContentLength < 0 {
		return refusal(http.StatusLengthRequired, codes.InvalidArgument, "an upload needs a Content-Length; with curl, use -T FILE")
	}
	stream, err := a.artifacts.Put(r.Context())
	if err != nil {
		return err
	}
	named := &eventsv1.Blob{Sha256: path["sha256"], Size: r.ContentLength}
	// A failed Send shows its cause in CloseAndRecv.
	request := &servicev1.PutRequest{Namespace: path["namespace"], Blob: named}
	for left := r.ContentLength; stream.Send(request) == nil && left > 0; left -= int64(len(request.GetChunk())) {
		request = &servicev1.PutRequest{Chunk: make([]byte, min(left, rpc.ChunkSize))}
		if _, err := io.ReadFull(r.Body, request.GetChunk()); err != nil {
			return badRequest("reading the body: %v", err)
		}
	}
	if _, err := stream.CloseAndRecv(); err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	return codec{}.NewEncoder(w).Encode(named)
}

func (a raw) has(_ http.ResponseWriter, r *http.Request, path map[string]string) error {
	response, err := a.artifacts.Has(r.Context(), &servicev1.HasRequest{Namespace: path["namespace"], Sha256: path["sha256"]})
	if err == nil && !response.GetPresent() {
		return status.Error(codes.NotFound, "artifact not found")
	}
	return err
}

func (a raw) download(w http.ResponseWriter, r *http.Request, path map[string]string) error {
	request := &servicev1.GetRequest{Namespace: path["namespace"], Sha256: path["sha256"]}
	if err := readQuery(r, request, "namespace", "sha256"); err != nil {
		return err
	}
	return a.send(w, r, request, "")
}

func (a raw) file(w http.ResponseWriter, r *http.Request, path map[string]string) error {
	request := &servicev1.GetFilesRequest{Namespace: path["namespace"], Id: path["id"]}
	if err := readQuery(r, request, "namespace", "id"); err != nil {
		return err
	}
	listed, err := a.gateway.GetFiles(r.Context(), request)
	if err != nil {
		return err
	}
	// The router leaves some of a path's characters encoded.
	parts := splitLike(fileRoute, r)
	name, _ := url.PathUnescape(parts[len(parts)-1]) // the server has decoded it once
	for _, file := range slices.Concat(listed.GetFiles(), listed.GetNotes()) {
		switch content := file.GetAfter().GetBlob(); {
		case file.GetPath() != name:
		case content == nil:
			return status.Errorf(codes.NotFound, "the work deletes %.200q", name)
		case int64(len(content.GetInline())) == content.GetSize():
			w.Header().Set("Content-Type", bytesType)
			_, err = w.Write(content.GetInline())
			return err
		default:
			return a.send(w, r, &servicev1.GetRequest{Namespace: path["namespace"], Sha256: content.GetSha256()}, strconv.FormatInt(content.GetSize(), 10))
		}
	}
	return status.Errorf(codes.NotFound, "the work holds no file %.200q; .../files lists them", name)
}

// splitLike cuts the path as it was sent into as many parts as a route has, at most.
func splitLike(route string, r *http.Request) []string {
	return strings.SplitN(cmp.Or(r.URL.RawPath, r.URL.EscapedPath()), "/", strings.Count(route, "/")+1)
}

func isUpload(r *http.Request) bool {
	parts := splitLike(artifactRoute, r)
	return len(parts) > 4 && parts[4] == "artifacts"
}

func readQuery(r *http.Request, request proto.Message, inPath ...string) error {
	var taken [][]string
	for _, name := range inPath {
		taken = append(taken, []string{name})
	}
	if err := (strictQuery{}).Parse(request, r.URL.Query(), utilities.NewDoubleArray(taken)); err != nil {
		return badRequest("%v", err)
	}
	return nil
}

// send returns an error only if nothing has been written.
func (a raw) send(w http.ResponseWriter, r *http.Request, request *servicev1.GetRequest, length string) error {
	stream, err := a.artifacts.Get(r.Context(), request)
	if err != nil {
		return err
	}
	response, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	w.Header().Set("Content-Type", bytesType)
	if length != "" {
		w.Header().Set("Content-Length", length)
	}
	for err == nil {
		if _, err = w.Write(response.GetChunk()); err == nil {
			response, err = stream.Recv()
		}
	}
	if !errors.Is(err, io.EOF) {
		// Only a broken connection tells the client that its file is short.
		panic(http.ErrAbortHandler)
	}
	return nil
}
