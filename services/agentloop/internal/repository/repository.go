// Package repository works out what a project's workspaces need besides its
// snapshot, which leaves out all that git ignores.
package repository

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// Project is a folder, and what the user has said about it.
type Project struct {
	Dir string
	// Given is the environment of the pipeline and of agentloop.yaml together.
	Given *eventsv1.Environment
	// Commands is any text that holds the commands that will run.
	Commands string
	Getenv   func(name string) string
	// Elsewhere says that tasks run on other machines, where nothing of the folder can be lent.
	Elsewhere bool
}

// Findings are settings to add to the given ones, which they never contradict.
type Findings struct {
	environment *eventsv1.Environment
	// hints are what only the user may decide.
	hints []string
}

type survey struct {
	Project
	Findings
	files fs.FS
}

// Inspect reads the project, and runs nothing of it.
func Inspect(ctx context.Context, project Project) (Findings, error) {
	ignored, err := workspace.Ignored(ctx, project.Dir)
	if err != nil {
		return Findings{}, fmt.Errorf("looking for installed dependencies: %w", err)
	}
	s := &survey{Project: project, Findings: Findings{environment: &eventsv1.Environment{}}, files: os.DirFS(project.Dir)}
	if makeCommand.MatchString(s.Commands) {
		s.Commands += "\n" + s.text("Makefile")
	}
	if project.Elsewhere {
		ignored = nil
	}
	for _, name := range ignored {
		s.considerIgnored(name)
	}
	if s.has("Cargo.toml") && !s.decided("target") {
		s.environment.Cache = []string{"target"}
	}
	if s.Given.GetSetup() == "" {
		s.environment.Setup = strings.Join(s.installs(), " && ")
	}
	s.considerDatabases()
	return s.Findings, nil
}

var makeCommand = regexp.MustCompile(`\bmake\b`)

// decided reports whether the user's own share or cache covers a path, or lies in it.
func (s *survey) decided(name string) bool {
	return slices.ContainsFunc(slices.Concat(s.Given.GetShare(), s.Given.GetCache()), func(given string) bool {
		given = path.Clean(given)
		return strings.HasPrefix(name+"/", given+"/") || strings.HasPrefix(given, name+"/")
	})
}

// A variable may lead to data that matters, so it is never passed unasked.
func (s *survey) considerDatabases() {
	for _, name := range []string{"DATABASE_URL", "TEST_DATABASE_URL", "REDIS_URL", "MONGODB_URI"} {
		if s.Getenv(name) != "" && !slices.Contains(s.Given.GetEnv(), name) {
			s.hints = append(s.hints, fmt.Sprintf(`tasks do not see %s; if tests need it, put "environment: {env: [%[1]s]}" in agentloop.yaml`, name))
		}
	}
}

func (s *survey) has(name string) bool {
	_, err := fs.Stat(s.files, name)
	return err == nil
}

// text is empty for a file that cannot be read.
func (s *survey) text(name string) string {
	content, _ := fs.ReadFile(s.files, name)
	return string(content)
}

// AddTo returns a copy of environment, which may be nil, with the findings.
func (f Findings) AddTo(environment *eventsv1.Environment) *eventsv1.Environment {
	if proto.Size(f.environment) == 0 {
		return environment
	}
	sum := proto.CloneOf(f.environment)
	proto.Merge(sum, environment)
	return sum
}

// Lines tells the user what was chosen, and what is left to them.
func (f Findings) Lines() []string {
	var chosen []string
	if setup := f.environment.GetSetup(); setup != "" {
		chosen = append(chosen, "setup "+setup)
	}
	if share := f.environment.GetShare(); len(share) > 0 {
		chosen = append(chosen, "share "+abridge(share))
	}
	if cache := f.environment.GetCache(); len(cache) > 0 {
		chosen = append(chosen, "cache "+abridge(cache))
	}
	if len(chosen) == 0 {
		return f.hints
	}
	return append([]string{"environment: " + strings.Join(chosen, "; ")}, f.hints...)
}

func abridge(paths []string) string {
	const shown = 6
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}
