package inplace

import (
	"errors"
	"fmt"
	"path/filepath"
)

// A command here would run unconfined, with the user's keys, and so could approve a loop's work.
var errNoCommands = errors.New("a gate that runs a command cannot be run this way; run the command yourself and give test_report or lint_report the path of its report, or start a loop")

// OpenEnclosed is Open for a model's use: it runs no command, and reads nothing outside dir.
func OpenEnclosed(dir string) *Folder {
	return &Folder{dir: dir, enclosed: true}
}

// Inside refuses a path that leads out of dir, the current folder, by its name or through a link. One that is only missing passes.
func Inside(dir, path string) error {
	// Links come first, since link/.. is not the folder that holds the link.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	if target, err = filepath.Rel(dir, target); err != nil || !filepath.IsLocal(target) {
		return fmt.Errorf("%.300q lies outside the project, %s; give a path inside it", path, dir)
	}
	return nil
}
