package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// ~/.npmrc and pip.conf are not here: without them no package could be found.
var homeSecrets = strings.Fields(`
	.ssh .gnupg .aws .azure .kube .config/gcloud .config/gh .config/glab-cli .config/op .docker/config.json
	.netrc .git-credentials .config/git/credentials .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials
	.vault-token .terraform.d/credentials.tfrc.json .cache/huggingface/token .password-store .local/share/keyrings
	.bash_history .zsh_history .mozilla .config/google-chrome .config/chromium`)

// Whoever reaches one of these can run a program outside the sandbox, or sign as the user.
var sessionSockets = strings.Fields(`bus systemd gnupg keyring podman docker.sock`)

// Secrets returns the well-known stores of credentials, the sockets that lead
// out of a sandbox, and the .env files near the top of the project. logins are
// further absolute paths.
func Secrets(projectDir string, logins []string) []string {
	paths := []string{
		os.Getenv("SSH_AUTH_SOCK"), fmt.Sprintf("/tmp/tmux-%d", os.Getuid()),
		"/var/run/docker.sock", "/run/podman", "/run/containerd", "/run/systemd/private", "/run/dbus",
	}
	for _, name := range homeSecrets {
		paths = append(paths, filepath.Join(os.Getenv("HOME"), name))
	}
	paths = append(paths, logins...)
	for _, name := range sessionSockets {
		paths = append(paths, fmt.Sprintf("/run/user/%d/%s", os.Getuid(), name))
	}
	if projectDir != "" {
		paths = append(paths, envFiles(projectDir)...)
	}
	return paths
}

var (
	envFile    = regexp.MustCompile(`^\.env(rc|\..+)?$`)
	envExample = regexp.MustCompile(`\.(example|sample|template|dist)$`)
)

// envFiles looks breadth first, through a bounded number of folders.
func envFiles(projectDir string) (found []string) {
	const maxFolders = 500
	queue := []string{projectDir}
	for i := 0; i < min(len(queue), maxFolders); i++ {
		entries, _ := os.ReadDir(queue[i])
		for _, entry := range entries {
			name := entry.Name()
			switch path := filepath.Join(queue[i], name); {
			case entry.IsDir() && name[0] != '.' && name != "node_modules":
				queue = append(queue, path)
			case envFile.MatchString(name) && !envExample.MatchString(name):
				if info, err := os.Stat(path); err == nil && !info.IsDir() { // A virtualenv may be called .env.
					found = append(found, path)
				}
			}
		}
	}
	return found
}

// PrivateDirs returns the folders that PrivateDir makes in the usual places.
// They hold sockets and other tasks' files, so tasks must not see them.
func PrivateDirs() []string {
	return []string{privatePath("/tmp"), privatePath(os.TempDir())}
}

func privatePath(parent string) string {
	return filepath.Join(parent, fmt.Sprintf("agentloop-%d", os.Getuid()))
}

// PrivateDir returns a folder in parent that only this user can enter.
func PrivateDir(parent string) (string, error) {
	dir := privatePath(parent)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Getuid() || !info.IsDir() || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s is not a folder private to you; remove it", dir)
	}
	return dir, nil
}
