package codingcli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// Job is one run of a CLI.
type Job struct {
	Agent *eventsv1.CliAgent
	// Command lacks only Argv. Its Stdout receives a readable account.
	Command sandbox.Command
	// TempDir is a folder that the command may write to, and that goes with the task.
	TempDir string
	// Secrets are masked, as are the login's tokens.
	Secrets []string
}

// Result is how the work went.
type Result struct {
	Summary string
	// Failure is set if the work itself failed.
	Failure string
	Usage   *eventsv1.Usage
	// Secrets are the job's, and the keys and tokens that the CLI could read.
	Secrets []string
}

// Run runs the CLI to its end. An *outage.Error is the provider's failure or the
// set-up's, and still comes with the usage so far.
func Run(ctx context.Context, job Job) (Result, error) {
	p, command := presetNamed(job.Agent.GetPreset()), job.Command
	if p == nil {
		return Result{}, outage.Permanent("this worker does not know the CLI %q; upgrade it", job.Agent.GetPreset())
	}
	if command.Policy.Offline {
		return Result{}, outage.Permanent(`%s cannot reach its model, since the environment's network is off; give the agent "network: true"`, p.name)
	}
	h, err := newHome(filepath.Join(job.TempDir, "cli"), command.Env, command.Policy.Backend != "")
	if err != nil {
		return Result{}, fmt.Errorf("making a home for %s: %w", p.name, err)
	}
	defer h.root.Close()
	h.pass(slices.Concat(p.keys, p.endpoints)...)
	args, loginDir, err := p.prepare(h, job.Agent.GetModel())
	if err != nil {
		return Result{}, outage.Permanent("%s cannot be set up: %v", p.name, err)
	}
	login := &login{user: filepath.Join(p.folder(), p.loginFile), root: h.root, private: filepath.Join(loginDir, p.loginFile), tokens: p.tokens}
	if err := login.lend(); err != nil {
		return Result{}, outage.Permanent("%s's login cannot be used: %v; to log in, %s", p.name, err, p.signIn)
	}
	if h.err != nil {
		return Result{}, fmt.Errorf("filling %s's home: %w", p.name, h.err)
	}

	secrets := slices.Concat(job.Secrets, login.secrets(), secret.FromEnvironment(h.env, nil), h.secrets)
	t := &transcript{log: command.Stdout, masker: secret.New(secrets...)}
	if !h.confined && p.allowCommands != "" {
		t.say(fmt.Sprintf("agentloop: there is no sandbox, so %s may run only the commands that its own settings allow. To allow all, %s.", p.name, p.allowCommands))
	}
	if job.Agent.GetModel() != "" {
		args = append(args, "--model", job.Agent.GetModel())
	}
	stdout, stderr := t.streams(p.reader(t))
	command.Argv, command.Env = slices.Concat([]string{p.name}, args, job.Agent.GetArgs()), h.env
	command.Stdout, command.Stderr = stdout, stderr
	stop := login.keepInStep()
	exit, err := sandbox.Run(ctx, command)
	stdout.flush()
	stderr.flush()
	if err := stop(); err != nil {
		t.say(fmt.Sprintf("agentloop: %s's renewed login was not saved: %v. If it is refused next time, %s.", p.name, err, p.signIn))
	}
	if p.finish != nil {
		p.finish(t, h, exit.Code)
	}

	result := Result{Summary: t.summary, Usage: t.usage, Secrets: append(secrets, login.secrets()...)}
	if err == nil {
		result.Failure, err = p.judge(t, exit, login.renewedElsewhere)
	}
	if err == nil && exit.TimedOut {
		result.Failure = loop.TimedOut(command.Timeout)
	}
	return result, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
