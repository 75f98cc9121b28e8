package main

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Each writing task is a pipeline, with the text that it works from beside it.
//
//go:embed writing
var writing embed.FS

func writingTasks() ([]task, error) {
	pipelines, err := fs.Glob(writing, "writing/*.yaml")
	var tasks []task
	for _, name := range pipelines {
		stem := strings.TrimSuffix(name, ".yaml")
		files := map[string][]byte{}
		for to, from := range map[string]string{pipelineFile: name, "source.txt": stem + ".txt"} {
			if files[to], err = writing.ReadFile(from); err != nil {
				return nil, err
			}
		}
		goal := "Write the " + strings.ReplaceAll(path.Base(stem), "-", " ")
		tasks = append(tasks, task{"writing", path.Base(stem), files, []string{goal, "--input", "source=@source.txt"}})
	}
	return tasks, err
}
