// Package poolname holds the rule for a pool's name, which pipelines, gates, namespaces and workers share.
package poolname

import (
	"fmt"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var usable = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

// Check refuses a name that no pool can have.
func Check(name string) error {
	if !usable().MatchString(name) {
		return fmt.Errorf("the pool %.70q is not usable; use up to 63 letters, digits, _ and -, and start with a letter or a digit", name)
	}
	return nil
}
