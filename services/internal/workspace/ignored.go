package workspace

import (
	"context"
	"os"
	"slices"
	"strings"
)

// Ignored lists what git's rules keep out of a project's snapshot, sorted. It
// does not look inside an ignored folder.
func Ignored(ctx context.Context, projectDir string) ([]string, error) {
	repository, found := repositoryAround(ctx, projectDir)
	if found {
		// Ignored as a whole, a project is a folder of its own, as in Snapshot.
		names, err := listIgnored(ctx, repository)
		if !gitFailed(err) && !slices.Contains(names, ".") {
			return names, err
		}
	}
	blank, err := os.MkdirTemp("", "agentloop-git-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(blank) }()
	if err := initGitDir(blank); err != nil {
		return nil, err
	}
	return listIgnored(ctx, git{gitDir: blank, workTree: projectDir, cwd: projectDir})
}

func listIgnored(ctx context.Context, repository git) ([]string, error) {
	records, err := listFiles(ctx, repository, "--ignored", "--directory")
	slices.Sort(records)
	var names []string
	for _, record := range records {
		if name := strings.TrimSuffix(record, "/"); checkPath(name) == nil && !startsWith(name, privateDir, memoryDir) || name == "." {
			names = append(names, name)
		}
	}
	return names, err
}
