package workspace

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
)

// manifest describes a slot as it was when last opened. One that is out of date
// is harmless: whatever was written since has another stamp.
type manifest struct {
	Records map[string]record
	// SetupKey names what the last successful setup depended on.
	SetupKey string
	Cache    []string
}

type record struct {
	Stamp stamp
	// Origin is that of the layout's item at this path, if there was one.
	Origin string
	// BySetup says that setup made, changed or removed the path.
	BySetup bool
}

// loadManifest returns an empty manifest for a missing or damaged one.
func loadManifest(name string) manifest {
	var m manifest
	if file, err := os.Open(name); err == nil {
		defer file.Close()
		if gob.NewDecoder(bufio.NewReader(file)).Decode(&m) == nil && m.Records != nil {
			return m
		}
	}
	return manifest{Records: map[string]record{}}
}

// save does not sync, since losing a manifest costs only a fresh copy.
func (m manifest) save(name string) error {
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(m), file.Close())
}
