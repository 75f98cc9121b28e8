package casesync

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// consultGit adds what git knows about the files that a base does not settle.
// Outside a repository it adds nothing.
func consultGit(ctx context.Context, projectDir, memoryDir string, all []*pair) {
	doubtful := pairs{}
	for _, p := range all {
		if p.fault == nil && len(p.server) > 0 && !p.inStep() && !p.baseIs(p.local) && (p.local != absent || p.base > 0) {
			doubtful[p.key] = p
		}
	}
	if len(doubtful) == 0 {
		return
	}
	r := repository{projectDir, memoryDir}
	here := r.versions(ctx, doubtful, "--first-parent", "HEAD")
	elsewhere := r.versions(ctx, doubtful, "--all", "--full-history", "--not", "HEAD")
	for _, p := range doubtful {
		p.commits = here[p]
		// The base stays behind when git changes the files. If it lies on another
		// branch or in a stash, the folder's file is no edit of it.
		if slices.ContainsFunc(elsewhere[p], p.baseIs) && !slices.ContainsFunc(p.commits, p.baseIs) && !p.baseIs(absent) {
			p.base = 0
		}
	}
}

type repository struct {
	dir, memoryDir string
}

// versions returns what each wanted file held in some commits, oldest first.
func (r repository) versions(ctx context.Context, wanted pairs, commits ...string) map[*pair][]string {
	log := r.git(ctx, "", slices.Concat(
		[]string{"-c", "log.follow=false", "-c", "log.diffMerges=separate", "log", "--no-show-signature", "--format=", "--reverse"},
		[]string{"--raw", "-z", "-m", "--root", "--no-abbrev", "--no-renames", "--relative"}, commits, []string{"--", r.memoryDir},
	)...)
	var objects []string
	var owners []*pair
	// Each change is ":MODE MODE OLD NEW STATUS", and then its path.
	for fields := strings.Split(string(log), "\x00"); len(fields) >= 2; fields = fields[2:] {
		words, p := strings.Fields(fields[0]), wanted[casefile.PathKey(strings.TrimPrefix(fields[1], r.memoryDir+"/"))]
		if len(words) == 5 && p != nil {
			objects, owners = append(objects, words[3]), append(owners, p)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	versions := map[*pair][]string{}
	batch := r.git(ctx, strings.Join(objects, "\n")+"\n", "cat-file", "--batch")
	for i, p := range owners {
		var content []byte
		content, batch = nextObject(batch)
		if strings.Trim(objects[i], "0") == "" {
			versions[p] = append(versions[p], absent)
		} else if text, err := textfile.Decode(content); err == nil && text != "" {
			versions[p] = append(versions[p], blob.Hash([]byte(text)))
		}
	}
	return versions
}

// nextObject reads "ID blob SIZE" and then the content, or "ID missing".
func nextObject(batch []byte) (content, rest []byte) {
	header, rest, _ := bytes.Cut(batch, []byte("\n"))
	size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
	if err != nil || size >= len(rest) {
		return nil, rest
	}
	return rest[:size], rest[size+1:]
}

// git returns nothing if the command fails.
func (r repository) git(ctx context.Context, input string, args ...string) []byte {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stdin = r.dir, strings.NewReader(input)
	// A partial clone would fetch, and might ask for a password.
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	output, err := command.Output()
	if err != nil {
		return nil
	}
	return output
}
