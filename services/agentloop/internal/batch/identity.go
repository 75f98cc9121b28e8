package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// A row's loop has an ID made of three digests: of the purpose, of its version and
// of the row. IDs are kept in users' files, so the recipes must never change.
var loopID = regexp.MustCompile(`^([0-9a-f]{8})([0-9a-f]{8})-([0-9a-f]{16})$`)

// Identity is what all the loops of a batch have in common.
type Identity struct {
	// purpose changes with what the user asks for, and version with the files that say how.
	purpose, version string
}

// IdentityOf takes the request that every row shares, and what else tells this batch from others.
func IdentityOf(shared *servicev1.SubmitRequest, names ...string) Identity {
	purpose := slices.Concat(names, []string{shared.GetGoal()})
	version := []string{shared.GetProject(), string(shared.GetPipelineSource()) + shared.GetPipeline()}
	for _, name := range slices.Sorted(maps.Keys(shared.GetInputs())) {
		purpose = append(purpose, name, shared.GetInputs()[name].GetText())
		for _, file := range shared.GetInputs()[name].GetFiles() {
			version = append(version, file.GetPath(), file.GetAfter().GetBlob().GetSha256())
		}
	}
	return Identity{fmt.Sprintf("%08x", digest(purpose...)>>32), fmt.Sprintf("%08x", digest(version...)>>32)}
}

// String is what the IDs of the batch's loops start with.
func (i Identity) String() string { return i.purpose + i.version }

func (i Identity) loop(row uint64) string {
	return fmt.Sprintf("%s-%016x", i, row)
}

func parseLoopID(id string) (identity Identity, row uint64, ok bool) {
	parts := loopID.FindStringSubmatch(id)
	if parts == nil {
		return identity, 0, false
	}
	row, err := strconv.ParseUint(parts[3], 16, 64)
	return Identity{parts[1], parts[2]}, row, err == nil
}

func digest(texts ...string) uint64 {
	sum := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(sum, "%d:%s", len(text), text)
	}
	return binary.BigEndian.Uint64(sum.Sum(nil))
}

// keyDigest is the same for a key as it was typed and as a CSV of results holds it,
// and for every spelling of an email address, so that nobody is written to twice.
func keyDigest(key string) uint64 {
	if address, err := email.ParseAddress(key); err == nil {
		key = strings.ToLower(address.Address)
	}
	return digest(textfile.InertCell(strings.TrimSpace(key)))
}

// job is a row with its identity.
type job struct {
	rows.Row
	inputs map[string]string
	digest uint64
}

// jobs yields the rows. Equal rows are told apart by their order, so each has its own loop.
func (b *Batch) jobs() iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		seen := map[uint64]int32{}
		for row, err := range b.Table.All() {
			next := job{Row: row}
			if err == nil && row.Problem == "" {
				next.inputs = b.Columns.of(row.Cells)
				next.digest, next.Problem = b.identify(next, seen)
			}
			if !yield(next, err) {
				return
			}
		}
	}
}

// identify keeps in seen the row that has each key, or without a key how often each row has come.
func (b *Batch) identify(row job, seen map[uint64]int32) (identity uint64, problem string) {
	var filled []string
	for _, name := range slices.Sorted(maps.Keys(row.inputs)) {
		if !isBlank(row.inputs[name]) {
			filled = append(filled, name, row.inputs[name])
		} else if b.Required[name] {
			problem = fmt.Sprintf("its %s is empty, and the pipeline requires it; fill it in", name)
		}
	}
	identity, problem = digest(filled...), cmp.Or(b.noData(row), problem)
	switch key := row.inputs[b.Columns.key]; {
	case problem != "":
	case b.Columns.key == "":
		if seen[identity]++; seen[identity] > 1 {
			identity = digest(append(filled, fmt.Sprint(seen[identity]))...)
		}
	case isBlank(key):
		problem = fmt.Sprintf("its key, %s, is empty; fill it in", b.Columns.key)
	case seen[keyDigest(key)] != 0:
		problem = fmt.Sprintf("its key, %.60q, is also that of row %d; give each row its own", key, seen[keyDigest(key)])
	default:
		seen[keyDigest(key)] = int32(row.Number)
	}
	return identity, problem
}
