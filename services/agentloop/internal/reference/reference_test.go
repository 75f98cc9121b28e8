package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const manual = "../../../../docs/reference"

func TestTheReferenceIsCurrent(t *testing.T) {
	files, err := generate(manual)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(manual, name)); !bytes.Equal(got, want) {
			t.Errorf("docs/reference/%s is out of date; run `make reference`", name)
		}
	}
}

func TestAKeyThatTheSpecimenLacksIsNamed(t *testing.T) {
	specimen, err := os.ReadFile(filepath.Join(manual, "pipeline.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pipeline.yaml"), bytes.Replace(specimen, []byte("max_turns:"), []byte("#"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := pipelineSchema(dir); err == nil || !strings.Contains(err.Error(), `"max_turns" is not shown`) {
		t.Fatalf("got %v", err)
	}
}
