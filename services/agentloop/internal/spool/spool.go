// Package spool holds on disk what can be read only once.
package spool

import (
	"errors"
	"io"
	"os"
)

// Fill returns a file, rewound, that has no name and therefore goes even with a killed process.
func Fill(fill func(io.Writer) error) (*os.File, error) {
	file, err := os.CreateTemp("", "agentloop-spool-")
	if err != nil {
		return nil, errors.New("no temporary copy can be made: " + err.Error())
	}
	if err = os.Remove(file.Name()); err == nil {
		err = fill(file)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		_ = file.Close() // nothing in it is wanted
		return nil, err
	}
	return file, nil
}
