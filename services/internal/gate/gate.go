// Package gate judges a stage's work by objective rules.
//
// A gate reads files and runs commands only through Work. In a loop the
// commands run on workers, so Judge is replayed: a run that has not been made
// yet returns an error, Judge passes that up, and it is called again once the
// run is recorded. Judge must therefore ask for the same runs, given the same
// answers, and must return every error of Work that is not fs.ErrNotExist.
package gate

import (
	"context"
	"io"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Gate is one configured gate.
type Gate interface {
	// Judge returns a verdict, an error of work, or ErrNoOpinion. What else a gate
	// cannot judge is a failing verdict, not an error.
	Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error)
	// Criterion says in one line what passing takes.
	Criterion() string
}

// Work is the stage being judged, and what came before it.
type Work interface {
	// Tree is the workspace as the stage handed it on.
	Tree() Tree
	// Snapshot is the workspace before any stage.
	Snapshot() Tree
	// Earlier returns the tree and the verdicts of a stage that this one needs,
	// directly or not.
	Earlier(stage string) (Tree, []*eventsv1.Verdict, bool)
	// ChangesSince lists, by path, how Tree differs from that earlier stage's
	// tree, or from the snapshot if stage is empty. Notes are left out.
	ChangesSince(stage string) []Change
	// Nonce is random lower-case hex that no agent has seen, the same in every replay.
	Nonce() string
	// Bans returns the phrases that cases forbid, to a kind of gate that reads them.
	Bans(ctx context.Context) ([]*eventsv1.Ban, error)
	// Ask has an agent answer from the prompt alone. Equal questions are asked once.
	Ask(ctx context.Context, question Question) (Answer, error)
}

// Question is what a gate asks of an agent.
type Question struct {
	Agent, Prompt string
	// Output is the file that holds the answer.
	Output string
}

// Answer is an agent's answer, or why it gave none.
type Answer struct {
	Text, Failure string
}

// Tree is a fixed set of files.
type Tree interface {
	// File returns fs.ErrNotExist if path is no regular file or link to one.
	File(ctx context.Context, path string) (File, error)
	// Run runs a command in a fresh copy of the tree. Equal commands on one
	// tree are run once.
	Run(ctx context.Context, command Command) (Outcome, error)
}

// File is content that may be too large to hold in memory.
type File interface {
	Size() int64
	Open(ctx context.Context) (io.ReadCloser, error)
}

// Change is one path's difference between two trees.
type Change struct {
	Path string
	// Before is nil for a new file, and After for a deleted one.
	Before, After File
	// Symlink says that After holds a link's target.
	Symlink bool
}

// Command is a run that a gate asks for.
type Command struct {
	// Shell is a line for sh, started at the tree's root. Empty to collect only.
	Shell string
	// Timeout defaults to the stage's.
	Timeout time.Duration
	// Env is added to the environment.
	Env map[string]string
	// Plant holds files to write first, by path. Those under .agentloop/ disturb nothing.
	Plant map[string][]byte
	// Collect holds globs of files to bring back. With a Shell, they are deleted before it runs.
	Collect []string
	// KeepStdout asks for Outcome.Stdout.
	KeepStdout bool
	// Repeat tells a rerun from the run before it.
	Repeat int
	// Purpose says what is run and why, where Shell does not. It tells no two runs apart.
	Purpose string `json:"-"`
}

// Outcome is how a Command went. Exit status 75 never arrives here.
type Outcome struct {
	// ExitCode is 128 plus the signal's number if one ended the command.
	ExitCode int
	TimedOut bool
	// Failure says why the command could not be run or its results kept.
	Failure string
	// Root is the folder in which it ran, by which tools may name files.
	Root string
	// Log is both output streams, cut to head and tail.
	Log File
	// Stdout is standard output, whole.
	Stdout File
	// Files are the collected files, by path.
	Files map[string]File
}
