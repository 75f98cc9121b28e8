package backup

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
)

// maxHeld bounds what is read into memory whole: a record, a case or the manifest.
const maxHeld = 256 << 20

// Archive is a backup that has been read through once, and found whole.
type Archive struct {
	Manifest
	file             *zip.ReadCloser
	artifacts, cases []*zip.File
}

// Open checks all of a file, so that nothing is restored from a damaged one.
func Open(path string) (*Archive, error) {
	file, err := zip.OpenReader(path)
	if _, unopened := errors.AsType[*os.PathError](err); unopened {
		return nil, fmt.Errorf("%w; name a file that `agentloop backup` wrote", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is no backup, or was cut short; copy it again, or make another with `agentloop backup`", path)
	}
	a := &Archive{file: file}
	if err := a.check(path); err != nil {
		if _, newer := errors.AsType[*storeformat.NewerError](err); !newer {
			err = fmt.Errorf("%s is damaged, or no backup (%w); nothing is restored, so use another copy", path, err)
		}
		return nil, errors.Join(err, file.Close())
	}
	return a, nil
}

// Close frees the file.
func (a *Archive) Close() error { return a.file.Close() }

func (a *Archive) readManifest() error {
	manifest, err := a.read(manifestName)
	if err != nil {
		return err
	}
	return json.Unmarshal(manifest, &a.Manifest)
}

func (a *Archive) check(path string) error {
	err := a.readManifest()
	if err == nil {
		err = storeformat.Check(path, strconv.Itoa(a.Format))
	}
	if err != nil {
		return err
	}
	for _, entry := range a.file.File {
		if entry.Comment != "" && entry.Comment != sealOf(entry.Name) {
			err = errors.New("its name has changed")
		} else if hash, ok := strings.CutPrefix(entry.Name, artifactsPrefix); ok && blob.IsHash(hash) {
			a.artifacts, err = append(a.artifacts, entry), copyArtifact(io.Discard, entry)
		} else if file, ok := strings.CutPrefix(entry.Name, casesPrefix); ok && casefile.CheckPath(file) == nil {
			a.cases = append(a.cases, entry)
			_, err = a.read(entry.Name)
		}
		if err != nil {
			return fmt.Errorf("%.300q: %w", entry.Name, err)
		}
	}
	loops := 0
	err = a.eachRecord(func(record *servicev1.Record) error {
		if record.GetLoop() != nil {
			loops++
		}
		return nil
	})
	if err == nil && (loops != a.Loops || len(a.artifacts) != a.Artifacts || len(a.cases) != a.Cases) {
		err = errors.New("it does not hold what its manifest says")
	}
	return err
}

func (a *Archive) read(name string) ([]byte, error) {
	entry, err := a.file.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	if info, err := entry.Stat(); err != nil || info.Size() > maxHeld {
		return nil, errors.Join(err, errors.New("it is too large"))
	}
	return io.ReadAll(entry)
}

func (a *Archive) eachRecord(visit func(*servicev1.Record) error) error {
	entry, err := a.file.Open(recordsName)
	if err != nil {
		return err
	}
	defer entry.Close()
	for records := bufio.NewReader(entry); err == nil; {
		record := &servicev1.Record{}
		if err = (protodelim.UnmarshalOptions{MaxSize: maxHeld}).UnmarshalFrom(records, record); err == io.EOF { //nolint:errorlint // a wrapped one is a record cut short
			return nil
		} else if err == nil {
			err = visit(record)
		}
	}
	return err
}

func copyArtifact(to io.Writer, entry *zip.File) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(to, blob.Verified(content, &eventsv1.Blob{Sha256: strings.TrimPrefix(entry.Name, artifactsPrefix), Size: entry.FileInfo().Size()}))
	return err
}
