package memory

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/bucket"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const maxFilesPerPage = 1000

var hexHash = lazy.Regexp(`^[0-9a-f]{64}$`)

// ListCaseFiles returns one page of the files, deleted ones included.
func (s *Service) ListCaseFiles(ctx context.Context, request *servicev1.ListCaseFilesRequest) (*servicev1.ListCaseFilesResponse, error) {
	store, err := s.bucket(request.GetNamespace())
	if err != nil {
		return nil, err
	}
	from, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	switch {
	case err != nil || len(from) > 0 && casefile.CheckPath(string(from)) != nil:
		return nil, status.Error(codes.InvalidArgument, "page_token is not one that this server gave; pass on next_page_token as it is")
	case request.GetPageSize() < 0:
		return nil, status.Errorf(codes.InvalidArgument, "page_size is %d; use 1 to %d", request.GetPageSize(), maxFilesPerPage)
	}
	files, err := store.Files(ctx)
	if err != nil {
		return nil, err
	}
	first, _ := slices.BinarySearchFunc(files, string(from), func(file *bucket.File, name string) int { return strings.Compare(file.Name, name) })
	end := min(len(files), first+min(maxFilesPerPage, cmp.Or(int(request.GetPageSize()), maxFilesPerPage)))
	response := &servicev1.ListCaseFilesResponse{MaxCaseBytes: s.config.MaxCaseBytes}
	for _, file := range files[first:end] {
		response.Files = append(response.Files, described(file))
	}
	if end < len(files) {
		response.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(files[end].Name))
	}
	return response, nil
}

// ReadCaseFile returns a file's text.
func (s *Service) ReadCaseFile(ctx context.Context, request *servicev1.ReadCaseFileRequest) (*servicev1.ReadCaseFileResponse, error) {
	if err := refusal(request.GetFile(), casefile.CheckPath(request.GetFile())); err != nil {
		return nil, err
	}
	store := s.shelves.of(request.GetNamespace()).bucket
	if store == nil {
		entry, err := s.entry(ctx, request.GetNamespace(), request.GetFile())
		if err != nil {
			return nil, err
		}
		return &servicev1.ReadCaseFileResponse{File: &servicev1.CaseFile{File: entry.File, Sha256: blob.Hash([]byte(entry.Text))}, Text: entry.Text}, nil
	}
	file, err := store.File(ctx, request.GetFile())
	if err != nil {
		return nil, err
	}
	if file.SHA256() == "" {
		return nil, noSuchCase(request.GetFile())
	}
	return &servicev1.ReadCaseFileResponse{File: described(file), Text: string(file.Content)}, nil
}

// WriteCaseFile makes or replaces a file that has the expected hash.
func (s *Service) WriteCaseFile(ctx context.Context, request *servicev1.WriteCaseFileRequest) (*servicev1.WriteCaseFileResponse, error) {
	text, err := textfile.Decode([]byte(request.GetText()))
	if err != nil {
		return nil, refusal(request.GetFile(), errors.New("it is "+err.Error()+"; send Markdown"))
	}
	if err := casefile.CheckText(text, s.config.MaxCaseBytes); err != nil {
		return nil, refusal(request.GetFile(), err)
	}
	file, err := s.put(ctx, request, text)
	return &servicev1.WriteCaseFileResponse{File: file}, err
}

// DeleteCaseFile deletes a file that has the expected hash.
func (s *Service) DeleteCaseFile(ctx context.Context, request *servicev1.DeleteCaseFileRequest) (*servicev1.DeleteCaseFileResponse, error) {
	if request.GetExpectedSha256() == "" {
		return nil, refusal(request.GetFile(), errors.New("expected_sha256 is missing; give the hash of the text to delete"))
	}
	file, err := s.put(ctx, request, "")
	return &servicev1.DeleteCaseFileResponse{File: file}, err
}

type change interface {
	GetNamespace() string
	GetFile() string
	GetExpectedSha256() string
}

func (s *Service) put(ctx context.Context, request change, text string) (*servicev1.CaseFile, error) {
	name, expected := request.GetFile(), request.GetExpectedSha256()
	store, err := s.bucket(request.GetNamespace())
	if err = cmp.Or(err, refusal(name, casefile.CheckPath(name))); err != nil {
		return nil, err
	}
	if expected != "" && !hexHash().MatchString(expected) {
		return nil, refusal(name, errors.New("expected_sha256 is no SHA-256; give 64 lower-case hexadecimal digits"))
	}
	unlock, err := store.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	file, err := store.Put(ctx, norm.NFC.String(name), []byte(text), expected)
	if errors.Is(err, library.ErrChanged) {
		return nil, status.Errorf(codes.Aborted, "the case %q is not as expected_sha256 says; read it again, and decide anew", name)
	} else if err != nil {
		return nil, err
	}
	return described(file), nil
}

func (s *Service) bucket(namespace string) (*bucket.Store, error) {
	if store := s.shelves.of(namespace).bucket; store != nil {
		return store, nil
	}
	return nil, status.Error(codes.FailedPrecondition, "this engine's cases are the files in its folder; read and edit them there")
}

func described(file *bucket.File) *servicev1.CaseFile {
	return &servicev1.CaseFile{File: file.Name, Sha256: file.SHA256(), EarlierSha256: file.Hashes[:max(0, len(file.Hashes)-1)]}
}

func refusal(file string, why error) error {
	if why == nil {
		return nil
	}
	return status.Errorf(codes.InvalidArgument, "the case %.300q is refused: %v", file, why)
}

func (s *Service) entry(ctx context.Context, namespace, file string) (*library.Entry, error) {
	view, err := s.shelves.of(namespace).library.View(ctx)
	if err != nil {
		return nil, err
	}
	if entry := view.Case(file); entry != nil {
		return entry, nil
	}
	return nil, noSuchCase(file)
}

func noSuchCase(file string) error {
	return status.Errorf(codes.NotFound, "there is no case %.300q; `agentloop memory list` shows the cases", file)
}
