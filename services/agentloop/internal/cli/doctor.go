package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/detect"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/doctor"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/scaffold"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// checkup is what doctor prints.
type checkup struct {
	OK     bool            `json:"ok"`
	Checks []doctor.Check  `json:"checks"`
	Found  detect.Findings `json:"found"`
}

func (r *checkup) add(name string, status doctor.Status, detail, remedy string) {
	r.Checks = append(r.Checks, doctor.Check{Name: name, Status: status, Detail: detail, Remedy: remedy})
}

func (a *app) doctorCommand() *cobra.Command {
	var onlyLook bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that loops can run here, and add a default agent if there is none",
		Args:  arguments(0, 0),
		RunE:  func(command *cobra.Command, _ []string) error { return a.doctor(command.Context(), onlyLook) },
	}
	command.Flags().BoolVar(&onlyLook, "check", false, "only look; leave agentloop.yaml as it is")
	return command
}

func (a *app) doctor(ctx context.Context, onlyLook bool) error {
	r := &checkup{Checks: []doctor.Check{doctor.Git(ctx)}, Found: detect.Agents(ctx)}
	if err := a.project(); err != nil {
		r.Checks = append(r.Checks, doctor.FromError("settings", err, "mend that, and run doctor again for the other checks"))
	} else {
		a.checkSettings(r, onlyLook)
		r.Checks = append(r.Checks, doctor.Agents(ctx, a.dir, a.settings)...)
		r.Checks = append(r.Checks, doctor.Tests(a.dir, a.settings), doctor.Sandbox(ctx, a.settings))
		a.checkFolders(ctx, r)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.OK = !slices.ContainsFunc(r.Checks, func(c doctor.Check) bool { return c.Status == doctor.Problem })
	if err := a.printReport(r); err != nil || r.OK {
		return err
	}
	return &exitError{code: exitFailed}
}

// checkSettings adds the default agent that the settings lack.
func (a *app) checkSettings(r *checkup, onlyLook bool) {
	const name = "settings"
	best := r.Found.Best()
	byHand := fmt.Sprintf(`put "default: %s" under agents in agentloop.yaml`, best.Agent)
	switch {
	case a.settings.Agents["default"] != nil:
		r.add(name, doctor.OK, "agentloop.yaml is valid", "")
	case best.Agent == "" && len(a.settings.Agents) > 0:
		r.add(name, doctor.Warning, "no agent is named default, which the built-in pipelines use", "rename one in agentloop.yaml")
	case best.Agent == "":
		r.add(name, doctor.Problem, "no agent is set, and none was found", detect.HowToGetOne+"; then run doctor again")
	case onlyLook:
		r.add(name, doctor.Problem, "no default agent is set", "run doctor without --check, or "+byHand)
	default:
		if err := a.addDefaultAgent(r.Found); err != nil {
			r.add(name, doctor.Problem, "no default agent is set, and agentloop.yaml cannot be changed: "+err.Error(), byHand)
		} else {
			r.add(name, doctor.Fixed, "wrote the default agent "+best.Agent+" into agentloop.yaml", "")
		}
	}
}

func (a *app) addDefaultAgent(found detect.Findings) error {
	err := scaffold.WriteSettings(a.dir, a.choices(found))
	if errors.Is(err, fs.ErrExist) {
		err = scaffold.AddDefaultAgent(a.dir, found.Best().Agent)
	}
	if err != nil {
		return err
	}
	changed, err := settings.Load(a.dir, os.Getenv)
	if err == nil {
		a.settings = changed
	}
	return err
}

func (a *app) checkFolders(ctx context.Context, r *checkup) {
	if dir, err := node.WorkDir(a.dir, a.remote.Namespace, a.settings.WorkDir); err != nil {
		r.Checks = append(r.Checks, doctor.FromError("work folder", err, "set work_dir to a folder that you can write to"))
	} else {
		r.add("work folder", doctor.OK, detect.FromHome(filepath.Dir(dir)), "")
	}

	const anew = "run in a folder that you can write to; if .agentloop/ is damaged, move it away, which forgets the loops and keeps the cases"
	var loops []*servicev1.Loop
	var cases *servicev1.ListCasesResponse
	err := unix.Access(a.dir, unix.W_OK)
	if err != nil {
		err = fmt.Errorf("%s cannot be written to: %w", a.dir, err)
	} else {
		loops, err = a.list(ctx, &servicev1.ListLoopsRequest{}, selection{}, 0, false)
	}
	if err != nil {
		_, message := explain(err)
		r.Checks = append(r.Checks, doctor.FromError("store", errors.New(message), anew))
		return
	}
	r.add("store", doctor.OK, progress.Count(len(loops), "loop"), "")

	if cases, err = a.engine.Gateway.ListCases(ctx, &servicev1.ListCasesRequest{}); err != nil {
		_, message := explain(err)
		r.Checks = append(r.Checks, doctor.FromError("cases", errors.New(message), "make .loop-memory/ a folder that you can read and write"))
		return
	}
	r.add("cases", doctor.OK, progress.Count(len(cases.GetCases()), "case"), "")
	for _, warning := range cases.GetWarnings() {
		check := doctor.FromError("cases", errors.New(warning), "mend the file, or remove it")
		r.add(check.Name, doctor.Warning, check.Detail, check.Remedy)
	}
}

func (a *app) printReport(r *checkup) error {
	// A command in the settings, or a server's answer, may hold a key.
	masker := secret.New(secret.FromEnvironment(os.Environ(), nil)...)
	var rows [][]string
	for i, check := range r.Checks {
		check.Detail, check.Remedy = progress.Clean(masker.Text(check.Detail)), progress.Clean(masker.Text(check.Remedy))
		r.Checks[i] = check
		status, name := string(check.Status), progress.Clean(check.Name)
		for line := range strings.SplitSeq(check.Detail, "\n") {
			rows, status, name = append(rows, []string{status, name, line}), "", ""
		}
		if check.Remedy != "" {
			rows = append(rows, []string{"", "", "→ " + check.Remedy})
		}
	}
	if a.json {
		return a.printJSON(r)
	}
	progress.Table(a.out, "", rows)
	if len(r.Found) > 0 {
		fmt.Fprintln(a.out)
	}
	sayFound(a.out, r.Found)
	return nil
}
