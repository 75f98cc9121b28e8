// Package workspace moves files between a project, the blob store and the
// folders in which tasks run.
//
// Snapshot stores a project as git packs. A Pool lays a snapshot and the earlier
// stages' changes into a reusable slot outside the project, and the Workspace
// then tells what a task changed. Merge combines changes, and Apply puts them
// in the user's tree.
//
// Git stores the objects, reads ignore rules and merges text. Of the user's
// settings it sees only their ignore rules, and it never converts a byte. A slot
// is compared with a manifest of file stamps rather than a git index, since an
// index knows only whole seconds and one permission bit, and nothing of what
// setup made.
//
// A *Refusal, *Conflict or *Outdated is the fault of the files. Any other error
// is the infrastructure's. Wherever a size limit is taken, zero means none.
package workspace
