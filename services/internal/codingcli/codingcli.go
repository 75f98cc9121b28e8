// Package codingcli runs coding agents' own programs without a terminal. All
// that agentloop knows of each is in its file, and in the table `presets`.
//
// Each run gets a home of its own, with copies of the user's settings and
// login. Only renewed tokens are carried back, so an agent cannot plant a hook
// or a setting in the real one.
package codingcli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// preset is all that differs between the CLIs.
type preset struct {
	name, npmPackage string
	// provider is whose tokens it uses. With anyProvider, its model's name may say another's.
	provider    string
	anyProvider bool
	// skills is the folder of a project in which it looks for skills.
	skills string
	// usualLogin is the login file's place in the home folder, unless a variable moves it.
	usualLogin string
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

// sharedSkills serves every CLI that reads it, so that none finds a skill twice.
const sharedSkills = ".agents/skills"

// presets is in order of preference.
var presets = []*preset{&claude, &codex, &gemini, &opencode}

func presetNamed(name string) *preset {
	if i := slices.IndexFunc(presets, func(p *preset) bool { return p.name == name }); i >= 0 {
		return presets[i]
	}
	return nil
}

func each(fact func(*preset) string) (facts []string) {
	for _, p := range presets {
		facts = append(facts, fact(p))
	}
	return facts
}

// Names returns the CLIs' names, in order of preference.
func Names() []string { return each(func(p *preset) string { return p.name }) }

// Logins returns the paths of the CLIs' logins: the usual ones, and those to which a variable has moved them.
func Logins() []string {
	usual := each(func(p *preset) string { return filepath.Join(os.Getenv("HOME"), p.usualLogin) })
	moved := each(func(p *preset) string {
		path, _ := filepath.Abs(filepath.Join(p.folder(), p.loginFile))
		return path
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(usual, moved))))
}

// Providers returns whose tokens each CLI uses. Several may share one.
func Providers() []string { return each(func(p *preset) string { return p.provider }) }

// ProviderOf returns whose tokens an agent uses, or "" if its CLI is unknown.
func ProviderOf(agent *eventsv1.CliAgent) string {
	p := presetNamed(agent.GetPreset())
	if p == nil {
		return ""
	}
	if provider, _, _ := strings.Cut(agent.GetModel(), "/"); p.anyProvider && slices.Contains(Providers(), provider) {
		return provider
	}
	return p.provider
}

// SkillsFolder returns where in a project a CLI looks for skills, or "" if it is unknown.
func SkillsFolder(name string) string {
	return cmp.Or(presetNamed(name), &preset{}).skills
}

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
