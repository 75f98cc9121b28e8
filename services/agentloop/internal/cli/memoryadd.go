package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/caseimport"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

func (a *app) addCommand() *cobra.Command {
	var c casefile.Case
	var caseType string
	command := &cobra.Command{
		Use:   "add [FILE]",
		Short: "Add a case from flags, from a Markdown file, or with - from standard input",
		Example: `  agentloop memory add --type negative --title "Floats lost a cent" --do "count in cents" --guard 'float64\(price'
  agentloop memory add draft.md`,
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if c.Type, err = typeFlag(caseType); err != nil {
				return err
			}
			if err := cmp.Or(checkAddFlags(command, c, len(args) > 0), a.project()); err != nil {
				return err
			}
			if len(args) > 0 {
				return a.addFile(command.Context(), args[0], c)
			}
			c.Date = time.Now().Format(time.DateOnly)
			c.Source = c.SourceFor("added by " + person())
			return a.addCase(command.Context(), "the case", "", string(casefile.Format(c, a.settings.Language)), c)
		},
	}
	flags := command.Flags()
	flags.StringVar(&caseType, "type", "", "its `type`: negative for a mistake, positive for a technique")
	flags.StringVar(&c.Title, "title", "", "what happened, in a `line`")
	flags.StringVar(&c.Domain, "domain", "", "the `domain` in which its guard and pin hold; all, if left out")
	flags.StringVar(&c.Trigger, "trigger", "", "the `situation` in which it applies")
	flags.StringVar(&c.Pattern, "pattern", "", "`text` that says why it failed, or what worked")
	flags.StringVar(&c.Artifact, "artifact", "", "a `snippet`, template or diff")
	flags.StringArrayVar(&c.Do, "do", nil, "a `rule` to follow; may be repeated")
	flags.StringArrayVar(&c.Dont, "dont", nil, "a `thing` to avoid; may be repeated")
	flags.StringArrayVar(&c.Guards, "guard", nil, "an RE2 `pattern`: a stage that adds a matching line fails; may be repeated")
	flags.BoolVar(&c.Pinned, "pinned", false, "give it to every stage in its domain")
	return command
}

func checkAddFlags(command *cobra.Command, c casefile.Case, fromFile bool) (err error) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if fromFile && flag.Changed && flag.Name != "type" && flag.Name != "domain" {
			err = fmt.Errorf("--%s does not go with a file, which takes only --type and --domain; write it in the file", flag.Name)
		}
	})
	texts := slices.Concat([]string{c.Title, c.Domain, c.Trigger, c.Pattern, c.Artifact}, c.Do, c.Dont, c.Guards)
	if err = cmp.Or(err, checkText("a flag's value", strings.Join(texts, " "))); err != nil || fromFile {
		return err
	}
	for _, guard := range c.Guards {
		if _, err := casefile.CompileGuard(guard); err != nil {
			return fmt.Errorf("--guard %.100q: %w", guard, err)
		}
		if strings.TrimSpace(guard) == "" || strings.ContainsAny(guard, "\r\n") {
			return fmt.Errorf("--guard %.100q is blank or has a line break; a guard is matched against one line at a time", guard)
		}
	}
	if strings.TrimSpace(c.Title) == "" {
		return errors.New("the case needs a title; give --title, a Markdown file, or - for standard input")
	}
	return nil
}

func typeFlag(word string) (eventsv1.CaseType, error) {
	caseType := casefile.Type(word)
	if word != "" && caseType == 0 {
		return 0, fmt.Errorf("--type %.40q is unknown; use negative for a mistake, or positive for a technique", word)
	}
	return caseType, nil
}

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
