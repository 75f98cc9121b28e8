package backup

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// restorable returns all that a restore would take from a file.
func restorable(path string) (string, error) {
	archive, err := Open(path)
	if err != nil {
		return "", err
	}
	defer archive.Close()
	var all strings.Builder
	for _, entry := range slices.Concat(archive.artifacts, archive.cases) {
		content, err := archive.read(entry.Name)
		fmt.Fprintln(&all, entry.Name, string(content), err)
	}
	fmt.Fprintln(&all, archive.eachRecord(func(record *servicev1.Record) error {
		all.WriteString(record.GetLoop().GetId())
		return nil
	}))
	return all.String(), nil
}

func TestNoChangedByteChangesWhatIsRestored(t *testing.T) {
	var whole, records bytes.Buffer
	w := writer{Writer: zip.NewWriter(&whole)}
	_, err := protodelim.MarshalTo(&records, &servicev1.Record{Kind: &servicev1.Record_Loop{Loop: &servicev1.LoopHistory{Id: "one"}}})
	path := filepath.Join(t.TempDir(), "b.zip")
	err = errors.Join(err, w.put(recordsName, records.Bytes()), w.put(artifactsPrefix+blob.Hash([]byte("a")), []byte("a")),
		w.caseFile("negative-cases/CASE-001-rounding.md", []byte("# Case: Rounding\n"), nil),
		w.put(manifestName, []byte(`{"format": 1, "loops": 1, "artifacts": 1, "cases": 1}`)), w.Close(), os.WriteFile(path, whole.Bytes(), 0o600))
	want, refusal := restorable(path)
	if err = errors.Join(err, refusal); err != nil {
		t.Fatal(err)
	}
	for at := range whole.Len() {
		damaged := bytes.Clone(whole.Bytes())
		damaged[at] ^= 1
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, refusal := restorable(path); refusal == nil && got != want {
			t.Errorf("with byte %d changed, it restores:\n%s", at, got)
		}
	}
}
