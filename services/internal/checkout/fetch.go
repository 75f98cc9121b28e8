package checkout

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const fetchTime = 5 * time.Minute

// Error says that the repository or the ref could not be had.
type Error struct{ error }

// Snapshot stores the files at a ref, and returns their commit too. With no rule,
// git has the settings and logins of the user that it runs as.
func Snapshot(ctx context.Context, blobs *blob.Store, from *eventsv1.Repository, rule *Rule, maxFile int64) (_ *eventsv1.Snapshot, commit string, err error) {
	scratch, err := os.MkdirTemp("", "agentloop-checkout-")
	if err != nil {
		return nil, "", Error{fmt.Errorf("%w; give the gateway a TMPDIR that it can write to", err)}
	}
	defer workspace.RemoveAll(scratch) //nolint:errcheck // it is in the temporary folder
	tree, ref := filepath.Join(scratch, "tree"), cmp.Or(from.GetRef(), "HEAD")
	limited, cancel := context.WithTimeoutCause(ctx, fetchTime, fmt.Errorf("it took over %s", fetchTime))
	defer cancel()
	for _, step := range [][]string{
		{"init", "-q", "--template=", tree},
		{"-C", tree, "fetch", "-q", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", from.GetUrl(), ref},
		{"-C", tree, "checkout", "-q", "--detach", "FETCH_HEAD"},
		{"-C", tree, "rev-parse", "HEAD"},
	} {
		if commit, err = git(limited, environment(rule), step); ctx.Err() != nil {
			return nil, "", ctx.Err()
		} else if err != nil {
			return nil, "", Error{fmt.Errorf("%s of %s could not be fetched: %w; check the address, the ref and the credential", ref, from.GetUrl(), err)}
		}
	}
	snapshot, err := workspace.Snapshot(ctx, blobs, tree, filepath.Join(scratch, "state"), maxFile)
	return snapshot, commit, err
}

// environment holds the credential, since any process can read a command line.
func environment(rule *Rule) []string {
	if rule == nil {
		// A hook that runs agentloop has these set for its own repository.
		return append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}, name)
		}), "GIT_TERMINAL_PROMPT=0")
	}
	scheme, _, _ := strings.Cut(rule.Pattern, ":")
	env := []string{"HOME=" + os.DevNull, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=" + scheme}
	for _, name := range []string{"PATH", "GIT_SSL_CAINFO", "HTTPS_PROXY", "https_proxy", "http_proxy", "NO_PROXY", "no_proxy"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	// A redirect could lead to a repository that no rule allows.
	settings := [][2]string{{"http.followRedirects", "false"}, {"transfer.fsckObjects", "true"}}
	if rule.Password != "" {
		settings = append(settings, [2]string{"http.extraHeader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(rule.Username+":"+rule.Password))})
	}
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}

func git(ctx context.Context, env, args []string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	var complaint bytes.Buffer
	command.Env, command.Stderr = env, &complaint
	// Without a terminal ssh asks nothing, and a time-out ends git's helpers too.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.Output()
	switch text := strings.Join(strings.Fields(complaint.String()), " "); {
	case err == nil:
		return strings.TrimSpace(string(output)), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("the gateway has no git")
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case strings.Contains(text, "could not read Username"):
		return "", errors.New("its server wants a login, or refused the one given")
	default:
		return "", fmt.Errorf("%.300s", cmp.Or(strings.TrimPrefix(text, "fatal: "), err.Error()))
	}
}
