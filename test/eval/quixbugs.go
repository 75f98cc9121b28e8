package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

//go:embed quixbugs.yaml
var quixBugsPipeline string

// quixBugsTasks gives each program a project with only itself and its tests, so
// the corrected programs are not in the model's workspace.
func quixBugsTasks(ctx context.Context, clone string, every int) ([]task, error) {
	source := os.DirFS(clone)
	tests, _ := fs.Glob(source, "python_testcases/test_*.py") // The pattern is valid.
	if len(tests) == 0 {
		return nil, fmt.Errorf("%s has no python_testcases; name a clone of jkoppel/QuixBugs", clone)
	}
	if exec.CommandContext(ctx, "python3", "-c", "import pytest").Run() != nil {
		return nil, errors.New("python3 cannot import pytest, which QuixBugs needs; install it")
	}
	var tasks []task
	for i := 0; i < len(tests); i += every {
		name := strings.TrimSuffix(strings.TrimPrefix(tests[i], "python_testcases/test_"), ".py")
		patience := "5s"
		if name == "levenshtein" { // Even when correct, it takes seconds.
			patience = "1m"
		}
		files := map[string][]byte{pipelineFile: []byte(strings.NewReplacer("PROGRAM", name, "PATIENCE", patience).Replace(quixBugsPipeline))}
		for path, required := range map[string]bool{
			tests[i]: true, "python_programs/" + name + ".py": true, "json_testcases/" + name + ".json": false,
			"conftest.py": false, "python_testcases/load_testdata.py": false, "python_testcases/node.py": false,
		} {
			content, err := fs.ReadFile(source, path)
			if err == nil {
				files[path] = content
			} else if required || !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("reading QuixBugs in %s: %w", clone, err)
			}
		}
		tasks = append(tasks, task{"quixbugs", name, files, []string{"Fix the bug in " + name}})
	}
	return tasks, nil
}
