package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// An edit can turn a loop into an endless one.
const testTimeout = "5s"

// goPackage is what go list says of a package, with Dir relative to the workspace.
type goPackage struct {
	Name, Dir, ImportPath         string
	GoFiles, TestGoFiles, Imports []string
}

func listPackages(ctx context.Context) ([]goPackage, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	list := exec.CommandContext(ctx, "go", "list", "-json=Name,Dir,ImportPath,GoFiles,TestGoFiles,Imports", "./...")
	list.Stderr = &complaint
	listed, err := list.Output()
	if err != nil {
		return nil, blockedError(fmt.Sprintf("repair-agent needs a Go module, and go list failed (%v): %s", err, &complaint))
	}
	var packages []goPackage
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if pkg.Dir, err = filepath.Rel(root, pkg.Dir); err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// goTest is one test function.
type goTest struct {
	name, importPath string
}

type testRun struct {
	built, passed bool
	output        string
}

// findTest returns the test that the reproduce stage wrote for an example.
func findTest(packages []goPackage, reported example) (goTest, error) {
	for _, pkg := range packages {
		if slices.Contains(pkg.TestGoFiles, reported.testFile()) {
			return goTest{reported.testName(), pkg.ImportPath}, nil
		}
	}
	return goTest{}, fmt.Errorf("no package has %s", reported.testFile())
}

func (t goTest) run(ctx context.Context, flags ...string) (testRun, error) {
	args := append([]string{"test", t.importPath, "-vet=off", "-timeout=" + testTimeout, "-run=^" + t.name + "$"}, flags...)
	output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return testRun{}, err
	}
	text := string(output)
	broken := strings.Contains(text, "[build failed]") || strings.Contains(text, "[setup failed]")
	return testRun{built: !broken, passed: err == nil, output: text}, nil
}

// passesWith tries an edit through an overlay, so no file of the project changes.
func (t goTest) passesWith(ctx context.Context, trial edit) (bool, error) {
	scratch, err := os.MkdirTemp("", "repair-agent-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(scratch)
	edited, overlay := filepath.Join(scratch, "edited.go"), filepath.Join(scratch, "overlay.json")
	if err := trial.writeTo(edited); err != nil {
		return false, err
	}
	if err := writeJSON(overlay, map[string]any{"Replace": map[string]string{trial.file: edited}}); err != nil {
		return false, err
	}
	run, err := t.run(ctx, "-overlay="+overlay)
	return run.passed, err
}
