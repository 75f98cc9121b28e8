package cli

import (
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

var version = telemetry.Version

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json {
				return a.printJSON(map[string]string{"version": version(), "store_format": strconv.Itoa(storeformat.Current), "go": runtime.Version(), "platform": platform})
			}
			_, err := fmt.Fprintf(a.out, "agentloop %s (%s, %s)\n", version(), runtime.Version(), platform)
			return err
		},
	}
}
