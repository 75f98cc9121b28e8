package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// readVariables gives each flag that was left out the value of its AGENTLOOP_ variable.
func readVariables(flags *pflag.FlagSet) (err error) {
	wanted := map[string]string{"bool": "true or false", "int": "a whole number", "duration": "a number with a unit, such as 15s"}
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "AGENTLOOP_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		text := os.Getenv(variable)
		if flag.Value.Type() != "string" {
			text = strings.TrimSpace(text)
		}
		if text != "" && !flag.Changed && flag.Name != "help" && flags.Set(flag.Name, text) != nil {
			err = cmp.Or(err, fmt.Errorf("%s is %q; use %s", variable, text, wanted[flag.Value.Type()]))
		}
	})
	return err
}
