package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

type shownJSON struct {
	File    string   `json:"file"`
	Type    string   `json:"type"`
	Title   string   `json:"title"`
	Date    string   `json:"date"`
	Domain  string   `json:"domain"`
	Trigger string   `json:"trigger"`
	Do      []string `json:"do"`
	Dont    []string `json:"dont"`
	Guards  []string `json:"guards"`
	Pinned  bool     `json:"pinned"`
	Retired bool     `json:"retired"`
	Source  string   `json:"source"`
	Text    string   `json:"text"`
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show CASE",
		Short: "Print a case, named by its path, its file's name or a start like CASE-007",
		Args:  arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			found, text, err := a.readCase(command.Context(), args[0])
			if err != nil {
				return err
			}
			c, err := casefile.Parse([]byte(text))
			if err != nil {
				return fmt.Errorf("%s: %w", found.GetFile(), err)
			}
			if a.json {
				return a.printJSON(shownJSON{
					found.GetFile(), etapas.Word(found.GetType()), c.Title, c.Date, c.Domain, c.Trigger, etapas.List(c.Do), etapas.List(c.Dont),
					etapas.List(c.Guards), c.Pinned, c.Retired != "", c.Source, text,
				})
			}
			a.display.Say(shownName(found.GetFile()))
			_, err = fmt.Fprintln(a.out, progress.Clean(strings.TrimSuffix(text, "\n")))
			return err
		},
	}
}
