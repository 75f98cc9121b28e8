package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// Cases are a namespace's case files.
type Cases interface {
	// Each gives visit every file, or why that one cannot be read.
	Each(ctx context.Context, visit func(file string, content []byte, unreadable error) error) error
	// Add reports false if the file is there with the same text. It replaces none.
	Add(ctx context.Context, file string, content []byte) (bool, error)
}

// refusalError is the fault of one case alone.
type refusalError string

func (e refusalError) Error() string { return string(e) }

const errDiffers = refusalError("it is here already with other text, which is kept; unzip the backup to compare them")

// sameText allows for a server's having changed the encoding and the line ends.
func sameText(here, there []byte) error {
	a, errHere := textfile.Decode(here)
	b, errThere := textfile.Decode(there)
	if string(here) == string(there) || errHere == nil && errThere == nil && a == b {
		return nil
	}
	return errDiffers
}

// Folder is a project's memory folder.
type Folder string

// Each implements Cases.
func (f Folder) Each(_ context.Context, visit func(string, []byte, error) error) error {
	for _, folder := range casefile.Folders() {
		entries, err := os.ReadDir(filepath.Join(string(f), folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if file := folder + "/" + entry.Name(); casefile.IsCaseName(entry.Name()) {
				content, unreadable := f.read(file)
				if err := visit(file, content, unreadable); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (f Folder) read(file string) ([]byte, error) {
	if err := casefile.CheckPath(file); err != nil {
		return nil, err
	}
	path := filepath.Join(string(f), file)
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxHeld) {
		return nil, errors.New("it is no regular file, or far too large")
	}
	return os.ReadFile(path)
}

// Add implements Cases. The file appears whole or not at all.
func (f Folder) Add(_ context.Context, file string, content []byte) (bool, error) {
	if here, err := f.read(file); err == nil {
		return false, sameText(here, content)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, refusalError(err.Error())
	}
	path := filepath.Join(string(f), file)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	err := Create(path, 0o644, func(staged *os.File) error {
		_, err := staged.Write(content)
		return err
	})
	return err == nil, err
}

// Server is the cases of a namespace at a server.
type Server struct {
	Client servicev1.CaseServiceClient
}

// Each implements Cases.
func (s Server) Each(ctx context.Context, visit func(string, []byte, error) error) error {
	return remote.EachCase(ctx, s.Client, "", func(file, text string, _ int64) error { return visit(file, []byte(text), nil) })
}

// Add implements Cases.
func (s Server) Add(ctx context.Context, file string, content []byte) (bool, error) {
	here, err := s.Client.ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{File: file})
	if err == nil {
		return false, sameText([]byte(here.GetText()), content)
	} else if status.Code(err) != codes.NotFound {
		return false, err
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return false, refusalError("it is " + err.Error() + ", which a server does not keep; unzip the backup to get it")
	}
	switch _, err = s.Client.WriteCaseFile(ctx, &servicev1.WriteCaseFileRequest{File: file, Text: text}); status.Code(err) {
	case codes.InvalidArgument:
		return false, refusalError(status.Convert(err).Message())
	case codes.Aborted:
		return false, errDiffers
	default:
		return err == nil, err
	}
}
