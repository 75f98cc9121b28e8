package codingcli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// home is a run's private folder, and the variables that point the CLI at it.
type home struct {
	// root keeps a link that the agent made from leading the worker elsewhere.
	root *os.Root
	env  []string
	// confined says that the sandbox holds the CLI, so it need not hold itself.
	confined bool
	// secrets are the keys that were found in the user's settings.
	secrets []string
	// err gathers the failures to write.
	err error
}

func newHome(dir string, env []string, confined bool) (*home, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &home{root: root, env: slices.Clone(env), confined: confined}, err
}

// dir makes a folder, and returns its absolute path.
func (h *home) dir(name string) string {
	h.err = errors.Join(h.err, h.root.MkdirAll(name, 0o700))
	return filepath.Join(h.root.Name(), name)
}

func (h *home) set(variable, value string) {
	h.env = append(slices.DeleteFunc(h.env, named(variable)), variable+"="+value)
}

// suggest sets NAME=value entries, but for those that the user passed themselves.
func (h *home) suggest(entries ...string) {
	for _, entry := range entries {
		if variable, _, _ := strings.Cut(entry, "="); !slices.ContainsFunc(h.env, named(variable)) {
			h.env = append(h.env, entry)
		}
	}
}

// pass hands on the user's variables.
func (h *home) pass(variables ...string) {
	for _, variable := range variables {
		if isSet(variable) && !strings.HasPrefix(variable, "AGENTLOOP_") {
			h.set(variable, os.Getenv(variable))
		}
	}
}

func named(variable string) func(entry string) bool {
	return func(entry string) bool { return strings.HasPrefix(entry, variable+"=") }
}

func (h *home) write(name string, content []byte) {
	h.dir(filepath.Dir(name))
	h.err = errors.Join(h.err, h.root.WriteFile(name, content, 0o600))
}

func (h *home) writeSettings(name string, content settings) {
	h.noteSecrets(content)
	text, err := json.Marshal(content)
	h.err = errors.Join(h.err, err)
	h.write(name, text)
}

// noteSecrets judges each setting as if it were a variable of that name.
func (h *home) noteSecrets(content settings) {
	for key, value := range content {
		switch value := value.(type) {
		case settings:
			h.noteSecrets(value)
		case string:
			if key != "env_key" { // It names a variable.
				h.secrets = append(h.secrets, secret.FromEnvironment([]string{key + "=" + value}, nil)...)
			}
		}
	}
}

// copy copies one of the user's files, if they have it.
func (h *home) copy(name, from string) {
	if content, err := os.ReadFile(from); err == nil {
		h.write(name, content)
	}
}

// mirror makes a folder of links to what is in one of the user's, so that the
// tools which the agent runs still find their own settings there.
func (h *home) mirror(name, of string, except ...string) string {
	dir := h.dir(name)
	entries, _ := os.ReadDir(of) // the user may have no such folder
	for _, entry := range entries {
		if !slices.Contains(except, entry.Name()) {
			h.err = errors.Join(h.err, h.root.Symlink(filepath.Join(of, entry.Name()), filepath.Join(name, entry.Name())))
		}
	}
	return dir
}

// plainFS reads a home that the agent has been in. It never waits on a pipe
// that was put in a file's place.
type plainFS struct{ root *os.Root }

func (p plainFS) Open(name string) (fs.File, error) {
	file, err := p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return nil, errors.Join(fs.ErrInvalid, file.Close())
	}
	return file, nil
}
