// Package chart tests what the Helm chart renders, and the files in deploy/. test/k8s installs the chart.
package chart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	root  = "../.."
	chart = root + "/helm/agentloop"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "agentloop-chart-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// dependOn lists folders, so that Go's test cache notices changes to what only other programs read.
func dependOn(dirs ...string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(filepath.Join(root, dir), func(string, fs.DirEntry, error) error { return nil })
	}
}

var build = sync.OnceValue(func() error {
	dependOn("services", "pkg")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s", "-o", binDir, root+"/services/agentloop").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

func binary(t *testing.T) string {
	t.Helper()
	must(t, build())
	return filepath.Join(binDir, "agentloop")
}

func needs(t *testing.T, program string) {
	t.Helper()
	switch _, err := exec.LookPath(program); {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("CI must have %s: %v", program, err)
	default:
		t.Skipf("needs %s", program)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// template renders the chart with images and then values, which is YAML or the name of a file in testdata.
func template(t *testing.T, release, values string) (string, error) {
	t.Helper()
	needs(t, "helm")
	dependOn("helm", "test/chart/testdata")
	args := []string{"template", release, chart, "--namespace", "loops", "-f", "testdata/images.yaml", "-f", "-"}
	if strings.HasSuffix(values, ".yaml") {
		args[len(args)-1] = filepath.Join("testdata", values)
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "helm", args...)
	command.Stdin, command.Stderr = strings.NewReader(values), &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), nil
}

// Making keys is slow, so each set of values is rendered once.
var rendered = map[string]objects{}

func render(t *testing.T, values string) objects {
	t.Helper()
	if rendered[values] == nil {
		rendered[values] = renderAs(t, "agentloop", values)
	}
	return rendered[values]
}

func renderAs(t *testing.T, release, values string) objects {
	t.Helper()
	out, err := template(t, release, values)
	must(t, err)
	all := objects{}
	for decoder := yaml.NewDecoder(strings.NewReader(out)); ; {
		var object value
		err := decoder.Decode(&object.any)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		if object.any == nil {
			continue
		}
		id := object.text("kind") + "/" + strings.TrimPrefix(object.text("metadata.name"), release+"-")
		if _, twice := all[id]; twice {
			t.Fatalf("there are two of %s", id)
		}
		all[id] = object
	}
}
