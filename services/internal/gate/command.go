package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

type commandGate struct {
	run        string
	expectFail bool
	timeout    time.Duration
}

func newCommand(o *options) Gate {
	o.require("run", "make check")
	return commandGate{run: o.shell("run"), expectFail: o.choice("expect", "pass", "fail") == "fail", timeout: o.duration("timeout")}
}

func (g commandGate) Criterion() string {
	if g.expectFail {
		return quoted(g.run) + " runs and fails"
	}
	return quoted(g.run) + " succeeds"
}

func (g commandGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	outcome, err := work.Tree().Run(ctx, Command{Shell: g.run, Timeout: g.timeout})
	if err != nil {
		return nil, err
	}
	j := newJudgement("command")
	j.count("exit_code", outcome.ExitCode)
	switch reason := inconclusive(g.run, outcome); {
	case reason != "":
		j.fail("%s", reason)
	case g.expectFail && outcome.ExitCode == 0:
		j.fail("%s succeeded, but is expected to fail; change the work so that it exposes the failure", quoted(g.run))
	case !g.expectFail && outcome.ExitCode != 0:
		j.fail("%s exited with status %d; fix what its output reports", quoted(g.run), outcome.ExitCode)
	}
	if j.failed() {
		log, err := logExcerpt(ctx, outcome.Log)
		if err != nil {
			return nil, err
		}
		j.output(log)
	}
	return j.verdict(), nil
}

// The shell's exit statuses for a command that never started.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
)

// inconclusive says why a run neither passed nor failed, or returns "".
func inconclusive(run string, outcome Outcome) string {
	switch {
	case outcome.Failure != "":
		return fmt.Sprintf("%s could not be run: %s", quoted(run), outcome.Failure)
	case outcome.TimedOut:
		return quoted(run) + " timed out; remove what makes it hang, or raise the timeout"
	case outcome.ExitCode == exitNotExecutable:
		return quoted(run) + " could not start (exit status 126); make the program executable"
	case outcome.ExitCode == exitNotFound:
		return quoted(run) + " could not start (exit status 127, not found); install the program, or correct its name"
	default:
		return ""
	}
}

// RunsCommand reports whether a gate of any kind has a worker run a shell line.
func RunsCommand(spec *eventsv1.Gate) bool {
	return NeedsProject(spec) || isSet(spec.GetOptions().GetFields()["run"])
}
