package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func (a *app) bindAllNamespaces(command *cobra.Command) {
	command.Flags().BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "with a server, cover every namespace in which the token may do this")
}

// namespaces connects, and returns those that a command covers.
func (a *app) namespaces(ctx context.Context, toChange bool) ([]string, error) {
	if !a.allNamespaces {
		return []string{a.remote.Namespace}, a.connectToRead(ctx)
	}
	if err := a.needServer("--all-namespaces is for those"); err != nil {
		return nil, err
	}
	operations, err := a.operations(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := operations.ListNamespaces(ctx, &servicev1.ListNamespacesRequest{})
	switch {
	case !toChange || err != nil:
		return listed.GetNamespaces(), err
	case len(listed.GetWritable()) == 0 && len(listed.GetNamespaces()) > 0:
		return nil, unreachable(errors.New("this token may only look; resuming and cancelling take the role submitter or admin"))
	}
	return listed.GetWritable(), nil
}

// withNamespace starts a table's row with a namespace, if the command covers many.
func (a *app) withNamespace(namespace string, cells ...string) []string {
	if a.allNamespaces {
		return append([]string{namespace}, cells...)
	}
	return cells
}
