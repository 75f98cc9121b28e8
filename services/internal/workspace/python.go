package workspace

import (
	_ "embed"
	"path"
	"path/filepath"
	"strings"
)

const pythonHookDir = privateDir + "/python"

//go:embed sitecustomize.py
var pythonHook []byte

// Env returns the variables that make a task load the project's own packages
// from the workspace. They go after env, and keep what it says.
func (w *Workspace) Env(env []string) []string {
	if !w.hasPythonHook {
		return nil
	}
	search := []string{filepath.Join(w.Dir(), pythonHookDir)}
	for _, variable := range env {
		if own, ok := strings.CutPrefix(variable, "PYTHONPATH="); ok && own != "" {
			search = append(search, own)
		}
	}
	return []string{"PYTHONPATH=" + strings.Join(search, ":")}
}

// plantPythonHook undoes editable installs, which point at the user's tree from
// a virtualenv that may lie anywhere.
func (w *Workspace) plantPythonHook() error {
	if w.objects.snapshot == nil || w.projectDir == "" {
		return nil
	}
	for name, file := range w.layout {
		if path.Ext(name) == ".py" && file.tracked() {
			w.hasPythonHook = true
			return w.Write(pythonHookDir+"/sitecustomize.py", pythonHook)
		}
	}
	return nil
}
