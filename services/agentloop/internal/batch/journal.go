package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

var errForeign = errors.New("it holds something other than a batch's results; name another file")

// journal is the results as they come, one line each. For JSON Lines it is the
// user's file itself. A line lost in a crash costs nothing: the engine still has its loop.
type journal struct {
	out  string
	file *os.File
	size int64
	// derived says that it began as a copy of the user's CSV.
	derived bool
}

// span is where a line lies in the journal.
type span struct {
	offset int64
	length int32
}

// CheckOut refuses a name that says no format of results.
func CheckOut(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".csv" && extension != ".jsonl" && extension != ".ndjson" {
		return fmt.Errorf("--out %s: its name must end in .jsonl or .csv", path)
	}
	return nil
}

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

// openJournal gives visit each earlier result, oldest first.
func openJournal(out string, visit func(result, span) error) (*journal, error) {
	path := out
	if isCSV(out) {
		path += ".part"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	_, err := os.Stat(path)
	derived := isCSV(out) && errors.Is(err, os.ErrNotExist)
	if derived {
		if err := replace(path, func(w io.Writer) error { return writeLines(w, readCSV(out)) }); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	j := &journal{out: out, file: file, derived: derived}
	if err := j.replay(visit); err != nil {
		return nil, errors.Join(err, j.abandon())
	}
	return j, nil
}

func (j *journal) replay(visit func(result, span) error) error {
	for lines, known := bufio.NewReader(j.file), false; ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		switch r, ours := decode(line); {
		case ours:
			known = true
			if err := visit(r, span{j.size, int32(len(line))}); err != nil {
				return err
			}
		case known, bytes.HasPrefix([]byte(lineStart), bytes.TrimSpace(line)), bytes.HasPrefix(line, []byte(lineStart)) && !json.Valid(line):
			// A crash tore it.
		default:
			return errForeign
		}
		if j.size += int64(len(line)); err != nil {
			return j.endLastLine(line)
		}
	}
}

const lineStart = `{"row":`

func decode(line []byte) (r result, ours bool) {
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &r)
	return r, err == nil && r.Row > 0 && r.Status != "" && r.Inputs != nil
}

// endLastLine keeps the next result from joining a line without an end.
func (j *journal) endLastLine(line []byte) (err error) {
	if _, whole := decode(line); whole {
		_, err = j.write([]byte("\n"))
	} else if len(line) > 0 {
		j.size -= int64(len(line))
		err = j.file.Truncate(j.size)
	}
	return err
}

func (j *journal) add(r result) (span, error) {
	line, err := etapas.Marshal(r, "")
	if err != nil {
		return span{}, err
	}
	return j.write(line)
}

func (j *journal) write(line []byte) (span, error) {
	at := span{j.size, int32(len(line))}
	_, err := j.file.WriteAt(line, j.size)
	j.size += int64(len(line))
	return at, err
}

func (j *journal) read(at span) (result, error) {
	line := make([]byte, at.length)
	if _, err := j.file.ReadAt(line, at.offset); err != nil {
		return result{}, err
	}
	r, ours := decode(line)
	if !ours {
		return r, errors.New("another program changed it meanwhile; run the batch again")
	}
	return r, nil
}

// results can be ranged over more than once. An error is the last.
type results = iter.Seq2[result, error]

// finish puts all in the user's file at once. The columns of a CSV start with inputs.
func (j *journal) finish(all results, inputs []string) error {
	defer j.file.Close()
	if !isCSV(j.out) {
		return replace(j.out, func(w io.Writer) error { return writeLines(w, all) })
	}
	if err := replace(j.out, func(w io.Writer) error { return writeCSV(w, all, inputs) }); err != nil {
		return err
	}
	return os.Remove(j.file.Name())
}

// abandon leaves the user's file as it was.
func (j *journal) abandon() error {
	if j.derived {
		return errors.Join(j.file.Close(), os.Remove(j.file.Name()))
	}
	return j.file.Close()
}

// setAside adds results to a file beside the user's.
func (j *journal) setAside(all results) error {
	file, err := os.OpenFile(j.out+".old", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(writeLines(file, all), file.Sync(), file.Close())
}

func writeLines(w io.Writer, all results) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for r, err := range all {
		if err == nil {
			err = encoder.Encode(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // only a temporary file
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
