// Package preset runs coding agents' own programs without a terminal.
//
// Each run gets a home of its own, with copies of the user's settings and
// login. Only renewed tokens are carried back, so an agent cannot plant a hook
// or a setting in the real one.
package preset

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// preset is all that differs between the CLIs.
type preset struct {
	name, npmPackage string
	// signIn completes "to log in, ...".
	signIn string
	// keys are the variables that let it in; endpoints are the others that it is given.
	keys, endpoints []string
	// folder returns the user's folder that holds the login file.
	folder func() string
	// loginFile is named relative to folder; tokens are the dotted paths in it that a refresh changes.
	loginFile string
	tokens    []string
	// otherLogin names a way in that is neither a key variable nor the login file.
	otherLogin func() string
	// own are the paths in a project that hold its settings or its state.
	own []string
	// prepare fills the private home, and returns the arguments and where the login file's copy belongs.
	prepare func(h *home, model string) (args []string, loginDir string, err error)
	// reader returns a reader of the JSON lines of one run.
	reader func(t *transcript) func(line []byte)
	// finish, if set, adds what the lines did not say.
	finish      func(t *transcript, h *home, exitCode int)
	reportsCost bool
	// allowCommands says how to let it run commands without the sandbox, if it then cannot.
	allowCommands string
}

// presets is in order of preference.
var presets = []*preset{&claude, &codex, &gemini, &opencode}

// CLI is a preset, as this machine has it.
type CLI struct {
	Name string
	// Path is empty if the program is not on PATH.
	Path string
	// Login names the variable or file that should let it in, if there is one.
	Login string
	// Install and SignIn are the remedies for an empty Path and Login.
	Install, SignIn string
	ReportsCost     bool
}

// Survey looks for every CLI and its login, and starts none.
func Survey() []CLI {
	var all []CLI
	for _, p := range presets {
		cli := CLI{Name: p.name, Install: p.install(), SignIn: p.signIn, ReportsCost: p.reportsCost}
		if path, err := exec.LookPath(p.name); err == nil {
			cli.Path, cli.Login = path, p.login()
		}
		all = append(all, cli)
	}
	return all
}

// IsOwn reports whether a project's file belongs to some CLI's settings or
// state. Applied to the user's tree, such a file could run commands as them.
func IsOwn(name string) bool {
	for dir := name; dir != "." && dir != "/"; dir = filepath.Dir(dir) {
		if slices.ContainsFunc(presets, func(p *preset) bool { return slices.Contains(p.own, dir) }) {
			return true
		}
	}
	return false
}

func (p *preset) install() string {
	return "install it with `npm install -g " + p.npmPackage + "`"
}

func (p *preset) login() string {
	if i := slices.IndexFunc(p.keys, isSet); i >= 0 {
		return p.keys[i]
	}
	path := filepath.Join(p.folder(), p.loginFile)
	if content, _ := readJSON(path); len(content) > 0 {
		return path
	}
	return p.otherLogin()
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

// userPath returns the variable's value, or else a path in the user's home.
func userPath(variable, inHome string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(os.Getenv("HOME"), "/"), inHome))
}
