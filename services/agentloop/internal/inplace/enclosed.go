package inplace

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// A command here would run unconfined, with the user's keys, and so could approve a loop's work.
var errNoCommands = errors.New("a gate that runs a command cannot be run this way; run the command yourself and give test_report or lint_report the path of its report, or start a loop")

// Enclosure is what a model may name: the project, less what the sandbox hides from agents.
type Enclosure struct {
	dir, store string
	hides      func(path string) string
}

// Enclose returns the enclosure of the current folder, which is dir.
func Enclose(dir, store string, config settings.Sandbox) *Enclosure {
	if linked, err := filepath.EvalSymlinks(store); err == nil {
		store = linked
	}
	policy := sandbox.Policy{
		Writable: config.Writable, Readable: config.Readable, Protected: []string{dir}, Hidden: config.Hidden, Secrets: sandbox.Secrets(dir, codingcli.Logins()),
	}
	return &Enclosure{dir: dir, store: store, hides: policy.Hider()}
}

// Open is Open for a model's use: the folder runs no command, and reads only what e admits.
func (e *Enclosure) Open() *Folder {
	return &Folder{dir: e.dir, enclosure: e}
}

// Admit refuses a path that leads out of e, by its name or through a link, and a folder
// that holds something hidden. One that is only missing passes.
func (e *Enclosure) Admit(path string) error {
	// Links come first, since link/.. is not the folder that holds the link.
	target, missing := filepath.EvalSymlinks(path)
	if missing != nil {
		target = path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(e.dir, target)
	}
	switch {
	case !inside(e.dir, target):
		return fmt.Errorf("%.300q lies outside the project, %s; give a path inside it", path, e.dir)
	case missing != nil:
		return nil //nolint:nilerr // its caller reports a path that cannot be read
	case inside(e.store, target):
		return fmt.Errorf("%.300q lies in agentloop's store, which is hidden from agents; read a loop's work with read_artifact", path)
	}
	if hidden := e.hides(target); hidden != "" {
		return fmt.Errorf("%.300q would show %s, which is hidden from agents; give another path, or ask the user to list it under sandbox.readable in agentloop.yaml", path, hidden)
	}
	return nil
}

func inside(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
