package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

type tokenOptions struct {
	role, config string
	groups       []string
}

func (a *app) tokenCommand() *cobra.Command {
	var options tokenOptions
	command := &cobra.Command{
		Use:   "token NAME --role ROLE",
		Short: "Mint a token for a server's namespace",
		Long: `Mint a token for a server's namespace. It needs no server.

The token alone goes to standard output, and is kept nowhere. The server's
--config file lists its hash, and records NAME with all that it does.`,
		Example: `  agentloop token ci --role submitter --namespace team-a --config namespaces.yaml > ci.token
  agentloop token legal-review --role approver --group legal`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := readVariables(command.LocalFlags()); err != nil {
				return err
			}
			return a.token(args[0], options)
		},
	}
	command.Flags().StringVar(&options.role, "role", "", "its `role`: "+strings.Join(tenancy.Roles(), ", "))
	command.Flags().StringSliceVar(&options.groups, "group", nil, "a `group` for which it may approve")
	command.Flags().StringVar(&options.config, "config", "", "add its hash to this `file`, which is created if need be")
	return command
}

func (o tokenOptions) grant(name string) (tenancy.Grant, error) {
	role := strings.ToLower(strings.TrimSpace(o.role))
	grant := tenancy.Grant{Name: name, Roles: []tenancy.Role{tenancy.Role(role)}, Groups: []string{}}
	if !slices.Contains(tenancy.Roles(), role) {
		return grant, fmt.Errorf("--role %.40q is no role; %s", o.role, yamlfile.Suggest(role, tenancy.Roles()))
	}
	for _, group := range o.groups {
		group = strings.TrimSpace(group)
		if err := tenancy.CheckName(group); err != nil {
			return grant, fmt.Errorf("--group: %w", err)
		}
		grant.Groups = append(grant.Groups, group)
	}
	return grant, tenancy.CheckName(name)
}

func (a *app) token(name string, options tokenOptions) error {
	grant, err := options.grant(name)
	if err = cmp.Or(err, tenancy.CheckNamespace(a.remote.Namespace)); err != nil {
		return err
	}
	token, hash := tenancy.Mint()
	entry := tenancy.Entry(a.remote.Namespace, grant, hash)
	note := "The token is shown only this once. To let it in, add this to the server's --config file:\n" + entry.String()
	if options.config != "" {
		if err := tenancy.Add(options.config, entry); err != nil {
			return fmt.Errorf("%w\nNo token was added to %s; mend that, or leave out --config and add the entry by hand", err, options.config)
		}
		note = fmt.Sprintf("The token is shown only this once. This was added to %s:\n%s", options.config, entry)
	}
	if a.json {
		return a.printJSON(map[string]any{
			"token": token, "sha256": hash, "name": name, "role": grant.Roles[0], "namespace": a.remote.Namespace, "groups": grant.Groups, "entry": entry.Value,
		})
	}
	_, err = fmt.Fprintln(a.out, token)
	a.display.Say(note)
	return err
}
