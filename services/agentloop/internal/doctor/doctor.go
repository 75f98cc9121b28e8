// Package doctor checks that a loop could run here, and gives a remedy for each
// thing that would stop it. It makes no paid call.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// Status is how a check came out.
type Status string

// A Problem would stop a loop, and a Warning might. Fixed says that a file was changed.
const (
	OK      Status = "ok"
	Fixed   Status = "fixed"
	Warning Status = "warning"
	Problem Status = "problem"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// FromError makes a problem of an error that reads "cause; remedy".
func FromError(name string, err error, otherwise string) Check {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	if remedy == "" || strings.Contains(err.Error(), "\n") {
		cause, remedy = err.Error(), otherwise
	}
	return Check{name, Problem, cause, remedy}
}

var gitVersion = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

// Git checks the git that workspaces are made with.
func Git(ctx context.Context) Check {
	const oldest, remedy = "2.30", "install git 2.30 or later"
	output, err := exec.CommandContext(ctx, "git", "--version").Output()
	version := gitVersion.FindString(string(output))
	switch {
	case err != nil:
		return Check{"git", Problem, fmt.Sprintf("it does not run: %v", err), remedy}
	case semver.Compare("v"+version, "v"+oldest) < 0:
		return Check{"git", Problem, "version " + cmp.Or(version, "unknown") + " is too old", remedy}
	}
	return Check{Name: "git", Status: OK, Detail: "version " + version}
}

// Tests checks the command that bugfix would run.
func Tests(dir string, chosen settings.Settings) Check {
	const name = "tests"
	command := chosen.TestCommand
	if command == "" {
		var err error
		if command, err = gate.DetectTestCommand(dir); err != nil {
			return Check{name, Warning, FromError(name, err, "").Detail, "for bugfix, set test_command in agentloop.yaml"}
		}
	}
	if program := missingProgram(dir, firstWord(command)); program != "" {
		return Check{name, Warning, fmt.Sprintf("%s needs %s", command, program), "install it, or change test_command in agentloop.yaml"}
	}
	return Check{Name: name, Status: OK, Detail: command}
}

// Sandbox starts a process in the sandbox that tasks would get.
func Sandbox(ctx context.Context, chosen settings.Settings) Check {
	const name = "sandbox"
	support, err := sandbox.Probe(ctx, chosen.Sandbox.Choice)
	if err == nil && chosen.Environment.GetOffline() {
		err = support.CanCutNetwork()
	}
	switch {
	case err != nil:
		at := strings.LastIndex(err.Error(), "; ")
		return Check{name, Problem, err.Error()[:max(at, 0)], strings.TrimPrefix(err.Error()[max(at, 0):], "; ")}
	case support.Off:
		return Check{name, Warning, "it is off, so agents and tests run as you", "unset " + sandbox.Variable}
	case support.Backend == "":
		return Check{name, Warning, "none works here, so agents and tests run as you (" + strings.Join(support.Skipped, "; ") + ")", "install bubblewrap, or use Linux with Landlock"}
	}
	return Check{Name: name, Status: OK, Detail: strings.Join(append([]string{support.Backend}, support.Limits...), "; ")}
}
