package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/caseimport"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

type addedJSON struct {
	File   string            `json:"file"`
	Type   string            `json:"type"`
	Title  string            `json:"title"`
	Action caseimport.Action `json:"action"`
}

func (a *app) addFile(ctx context.Context, file string, flags casefile.Case) (err error) {
	var text string
	origin := "added by " + person()
	if file == "-" {
		// Closing the input ends a read that an interrupt would leave waiting.
		defer context.AfterFunc(ctx, func() { _ = os.Stdin.Close() })()
		file = "standard input"
		text, err = caseimport.Read(os.Stdin)
	} else {
		path, _ := filepath.Abs(file)
		origin += " from " + caseimport.Name(a.dir, path, path)
		flags.Type = cmp.Or(flags.Type, casefile.TypeAt(path))
		text, err = caseimport.ReadFile(path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if starts := casefile.Starts(text); len(starts) > 1 {
		return fmt.Errorf("%s:%d: a second case begins here; `agentloop memory import` takes several", file, starts[1])
	}
	return a.addCase(ctx, file, origin, text, flags)
}

// addCase files a case's text, with the type and domain that flags give. Messages call
// it name, and origin serves if it has no Source.
func (a *app) addCase(ctx context.Context, name, origin, text string, flags casefile.Case) error {
	for _, fault := range casefile.Faults([]byte(text), 0) {
		if fault.Fatal {
			return fmt.Errorf("%s:%d: %s", name, fault.Line, faultText(fault))
		}
		a.display.Warn(fmt.Sprintf("%s:%d: %s", name, fault.Line, faultText(fault)))
	}
	c, err := casefile.Parse([]byte(text))
	if err != nil {
		return err
	}
	if c.Type, c.Domain = cmp.Or(flags.Type, c.Type), cmp.Or(casefile.Domain(flags.Domain), c.Domain); c.Type == 0 {
		return fmt.Errorf("%s has no type; give --type negative for a mistake, or --type positive for a technique", name)
	}
	if text, err = casefile.Amend(text, casefile.Header{Type: c.Type, Domain: flags.Domain, Source: c.SourceFor(origin)}); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	maxBytes, err := a.connectToAdd(ctx, false)
	if err != nil {
		return err
	}
	if int64(len(text)) > maxBytes {
		return fmt.Errorf("%s is over the limit of %s for a case file; shorten it, or raise limits.case", name, humanize.IBytes(uint64(maxBytes)))
	}
	response, err := a.cases().AddCase(ctx, &servicev1.AddCaseRequest{Type: c.Type, Text: text})
	if err != nil {
		return err
	}
	added := addedJSON{response.GetFile(), etapas.Word(casefile.TypeAt(response.GetFile())), c.Title, caseimport.Created}
	if !response.GetAdded() {
		added.Action = caseimport.Known
		a.display.Say("Memory already holds this case, so nothing was added.")
	}
	if a.json {
		return a.printJSON(added)
	}
	_, err = fmt.Fprintln(a.out, shownName(added.File))
	return err
}

// connectToAdd reaches the engine, and returns the size of the largest case that it takes.
func (a *app) connectToAdd(ctx context.Context, dryRun bool) (int64, error) {
	// The lock under which cases are numbered lies in the folder's own store.
	if !dryRun && !a.onServer() {
		return a.settings.Limits.Case, a.connect(ctx)
	}
	if err := a.connectToRead(ctx); err != nil || !a.onServer() {
		return a.settings.Limits.Case, err
	}
	page, err := a.cases().ListCaseFiles(ctx, &servicev1.ListCaseFilesRequest{PageSize: 1})
	return page.GetMaxCaseBytes(), err
}
