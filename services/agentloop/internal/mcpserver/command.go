package mcpserver

import (
	"context"
	"io"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/inplace"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Command is all of the command line that a client can reach. It has no way to give a verdict.
// An empty id means the folder's latest loop.
type Command interface {
	Find(ctx context.Context, id string) (*servicev1.Loop, error)
	Newest(ctx context.Context, limit int) ([]*servicev1.Loop, error)
	Files(ctx context.Context, id, stage string) (*servicev1.GetFilesResponse, error)
	Logs(ctx context.Context, to io.Writer, id, stage string) error
	// Start takes each input as text, or as the path of a file or folder.
	Start(ctx context.Context, pipeline, goal string, texts, paths map[string]string) (*servicev1.Loop, error)
	// Pipelines visits those that Start knows by name.
	Pipelines(ctx context.Context, visit func(name string, spec *eventsv1.Pipeline)) error
	Search(ctx context.Context, query string, limit int32) (*servicev1.SearchCasesResponse, error)
	// FindCase returns the text of the case that a person would mean by a name.
	FindCase(ctx context.Context, name string) (string, error)
	// Enclosure is what a client may name in the project.
	Enclosure() (*inplace.Enclosure, error)
	// Judge runs one gate on a folder, and closes that.
	Judge(ctx context.Context, folder *inplace.Folder, spec *eventsv1.Gate, path string) (*eventsv1.Verdict, error)

	// These need a connection, which any method above that returns a loop, files or cases has made.
	Blobs() *blob.Store
	ReadCase(ctx context.Context, file string) (string, error)
	// Watch visits the events after a seq. The view is nil while more past events follow.
	Watch(ctx context.Context, id string, after uint64, visit func([]*eventsv1.Event, *servicev1.Loop) (more bool)) error
	// Resume continues an interrupted loop, and leaves one that has changed since it was seen.
	Resume(ctx context.Context, seen *servicev1.Loop) (*servicev1.Loop, error)
	Cancel(ctx context.Context, id string) error
	// Claim makes a loop the folder's latest, and Record updates etapas.json if it is.
	Claim(view *servicev1.Loop) error
	Record(view *servicev1.Loop)
	// Attend runs a loop's agents until it ends or needs a person.
	Attend(ctx context.Context, view *servicev1.Loop) error

	// Line returns a command line about a loop, for the user to copy.
	Line(verb, id string) string
	// Say writes to standard error.
	Say(text string)
	Close()
}
