// Package casesync keeps a project's case folder in step with a namespace on a
// server. Push changes only the server and Pull only the folder, and neither
// replaces text that the other side has not seen.
package casesync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Files is the part of CaseService that carries whole files.
type Files interface {
	remote.CaseReader
	WriteCaseFile(context.Context, *servicev1.WriteCaseFileRequest, ...grpc.CallOption) (*servicev1.WriteCaseFileResponse, error)
	DeleteCaseFile(context.Context, *servicev1.DeleteCaseFileRequest, ...grpc.CallOption) (*servicev1.DeleteCaseFileResponse, error)
}

// Config says what to bring in step.
type Config struct {
	Cases             Files
	Server, Namespace string
	// MemoryDir lies in ProjectDir, and is relative to it.
	ProjectDir, MemoryDir string
	// StateDir is a folder that git ignores. It may be lost at any time.
	StateDir string
	// Files, if there are any, are the only ones to touch.
	Files []string
	// Force lets the source's version of each of Files win.
	Force bool
	// DryRun writes nothing anywhere.
	DryRun bool
	Warn   func(string)
}

// Action is what became of a file.
type Action string

// The first three say what was done to the side that receives.
const (
	Created Action = "created"
	Updated Action = "updated"
	Deleted Action = "deleted"
	// Ahead is a change that waits for a push, and Behind one that waits for a pull.
	Ahead    Action = "ahead"
	Behind   Action = "behind"
	Conflict Action = "conflict"
	// Skipped is a file that cannot be a case, or cannot be touched.
	Skipped Action = "skipped"
)

// Outcome is about one file that was not in step.
type Outcome struct {
	File   string
	Action Action
	// Cause explains a Conflict, or explains a Skipped and gives the remedy.
	Cause string
	// Copy is the path of the server's text in a Conflict, or of the folder's
	// text that Force replaced.
	Copy string
}

// Push sends the folder's changes. After an error, the outcomes say how far it got.
func Push(ctx context.Context, config Config) ([]Outcome, error) {
	return run(ctx, config, (*session).push)
}

// Pull fetches the server's changes. After an error, the outcomes say how far it got.
func Pull(ctx context.Context, config Config) ([]Outcome, error) {
	return run(ctx, config, (*session).pull)
}

// session is one push or pull.
type session struct {
	Config
	folder       folder
	state        *state
	maxCaseBytes int64
}

func run(ctx context.Context, config Config, settle func(*session, context.Context, *pair) (Outcome, error)) (outcomes []Outcome, err error) {
	root, err := os.OpenRoot(config.ProjectDir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	s := &session{Config: config, folder: folder{root, config.MemoryDir}}
	if s.state, err = openState(ctx, config, s.folder.flush); err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, s.state.close()) }()
	pairs, err := s.compare(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range pairs {
		if p.fault == nil && p.inStep() {
			s.state.agree(p)
			continue
		}
		outcome, err := settle(s, ctx, p)
		if err = cmp.Or(err, ctx.Err(), s.state.saveIfDue()); outcome.Action != "" {
			outcome.File = p.name
			outcomes = append(outcomes, outcome)
		}
		if err != nil {
			return outcomes, err
		}
	}
	return outcomes, nil
}

// compare pairs the files of both sides, in the order in which to settle them.
func (s *session) compare(ctx context.Context) ([]*pair, error) {
	byKey := pairs{}
	if err := s.listServer(ctx, byKey); err != nil {
		return nil, err
	}
	exists, err := s.folder.scan(ctx, byKey, s.maxCaseBytes)
	if err != nil {
		return nil, err
	}
	chosen := slices.Collect(maps.Values(byKey))
	if len(s.Files) > 0 {
		chosen = nil
	}
	for _, file := range s.Files {
		p := byKey[casefile.PathKey(file)]
		if p == nil {
			return nil, fmt.Errorf("there is no case %q in %s or on the server; name one like %s/CASE-001-slug.md", file, s.MemoryDir, casefile.NegativeFolder)
		}
		if !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	// Whoever removes the whole folder wants a fresh copy, not an empty server.
	if exists {
		s.state.recall(chosen)
	}
	consultGit(ctx, s.ProjectDir, s.MemoryDir, chosen)
	slices.SortFunc(chosen, func(a, b *pair) int { return cmp.Or(a.turn()-b.turn(), cmp.Compare(a.name, b.name)) })
	return chosen, nil
}
