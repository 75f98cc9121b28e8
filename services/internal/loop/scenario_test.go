package loop

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the scenarios' transcripts")

// A scenario is a list of commands, each followed by its indented transcript.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := transcript(string(want))
			if *rewrite {
				err = os.WriteFile(path, []byte(got), 0o644)
			} else if got != string(want) {
				err = fmt.Errorf("the transcript differs; if this one is right, run with -rewrite:\n%s", got)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func transcript(script string) string {
	var out strings.Builder
	d := newDriver()
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		out.WriteString(line)
		if line == "\n" || line[0] == '#' {
			continue
		}
		decision, err := d.decide(d.parse(strings.Fields(line)))
		if err != nil {
			fmt.Fprintf(&out, "  refused: %v\n", err)
			continue
		}
		var names []string
		for _, event := range decision.Events {
			message := event.ProtoReflect()
			names = append(names, strings.TrimSpace(fmt.Sprint(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name(), " ", Name(event.GetStage(), event.GetItem()))))
		}
		what, _ := d.Waiting()
		if d.Ended() {
			what = "nothing: " + d.Status.String()
		}
		fmt.Fprintf(&out, "  [%s] wakes %d, cycle %d, waits for %s\n", strings.Join(names, ", "), len(decision.Wake), d.Cycle, what)
	}
	return out.String()
}

// parse reads "verb [stage] [key=value]...".
func (d *driver) parse(words []string) Input {
	var args []string
	options := map[string]string{}
	for _, word := range words[1:] {
		if key, value, isOption := strings.Cut(word, "="); isOption {
			options[key] = value
		} else {
			args = append(args, word)
		}
	}
	number := func(key string, fallback int32) int32 {
		if n, err := strconv.ParseInt(options[key], 10, 32); err == nil {
			return int32(n)
		}
		return fallback
	}
	d.now = d.now.Add(time.Duration(number("minutes", 0)) * time.Minute)
	budget := &eventsv1.Budget{Tokens: int64(number("tokens", 0))}
	if hours := number("hours", 0); hours > 0 {
		budget.Duration = durationpb.New(time.Duration(hours) * time.Hour)
	}
	stage := strings.Join(args, "")
	step := d.stepOf(stage)
	attempt := number("attempt", step.Attempt)
	switch words[0] {
	case "submit":
		pipeline := pipelineOf(args...)
		pipeline.MaxRetries, pipeline.FailWhenExhausted, pipeline.Budget = number("retries", 3), options["exhausted"] == "fail", budget
		for _, stage := range pipeline.GetStages() {
			if slices.Contains(strings.Split(options["approval"], ","), stage.GetId()) {
				stage.Gates = append(stage.Gates, &eventsv1.Gate{Kind: ApprovalGate})
			}
			if options["each"] == stage.GetId() {
				stage.ForEach = &eventsv1.ForEach{MaxParallel: number("parallel", 2), Tolerated: number("tolerate", 0)}
			}
		}
		submit := submission(pipeline)
		submit.Request.Fingerprint = strings.Join(args, " ")
		if len(args) == 0 {
			submit.Request.Planner = &eventsv1.Agent{}
		}
		return submit
	case "draft":
		step, draft := d.stepOf(""), &eventsv1.Draft{Pipeline: pipelineOf(args...)}
		plan := (&driver{State: d.With(draft)}).planOf()
		plan.Draft = draft
		return Planned{step.ID, plan}
	case "noplan":
		return NoPlan{step.ID, eventsv1.Reason_REASON_RETRIES_EXHAUSTED, "no draft will do"}
	case "ask":
		return Ask{step.ID, &eventsv1.Question{Key: options["key"], Role: "Advisor", Optional: options["optional"] != "", Timeout: durationpb.New(time.Minute)}}
	case "progress":
		return Progress{Step: step.ID, Attempt: attempt, Usage: &eventsv1.Usage{InputTokens: budget.GetTokens()}}
	case "pause":
		return Pause{step.ID, attempt, d.now.Add(time.Duration(number("wait", 0)) * time.Minute), "a rate limit"}
	case "halt":
		return Halt{Step: step.ID, Attempt: attempt, Cause: "no budget"}
	case "learn":
		return Learnt{step.ID, &eventsv1.Learned{}}
	case "plan":
		return Planned{step.ID, d.planOf(options["rewind"])}
	case "split":
		return FanOut{step.ID, &eventsv1.FannedOut{Items: make([]string, number("items", 0)), Failure: options["failure"]}}
	case "start":
		return Start{step.ID, step.Woken, "worker"}
	case "deliver":
		work := &eventsv1.Work{Failure: options["failure"], Blocked: options["blocked"], Usage: &eventsv1.Usage{InputTokens: budget.GetTokens()}}
		if content := options["content"]; content != "" {
			work.Files = []*eventsv1.FileChange{file("f", "", content)}
		}
		return Deliver{step.ID, attempt, work}
	case "overdue":
		return Overdue{step.ID, attempt}
	case "check":
		return NeedsCheck{step.ID, &eventsv1.Check{Key: options["key"], Gate: "file", Timeout: durationpb.New(time.Minute)}}
	case "checked":
		return Checked{step.ID, attempt, &eventsv1.Outcome{}}
	case "pass", "fail":
		return d.verdictOn(step, words[0] == "pass")
	case "compress":
		return Compressed{Step: step.ID}
	case "fault":
		return Fault{Step: step.ID, Attempt: attempt, Cause: "an outage", Permanent: options["permanent"] != ""}
	case "due":
		return Due{step.ID, step.Woken}
	case "resume":
		return Resume{&eventsv1.Resumed{Pool: "second", Budget: budget}, uint64(number("seen", int32(d.Seq))), options["orphaned"]}
	case "approve":
		return Approve{stage, &eventsv1.StageApproved{By: "someone", Digest: d.Stage(stage).Digest, Override: slices.Contains(words, "override=yes")}, "second"}
	case "reject":
		return Reject{stage, &eventsv1.StageRejected{By: "someone", Digest: cmp.Or(options["digest"], d.Stage(stage).Digest), Reason: "no"}, "second", uint64(number("seen", 0))}
	case "probe":
		return Probe{d.Seq}
	case "remind":
		return Remind{d.Seq}
	case "expire":
		return Expire{Seen: d.Seq}
	case "cancel":
		return Cancel{}
	}
	panic("unknown command " + words[0])
}
