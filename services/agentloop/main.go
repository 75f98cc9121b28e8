// Command agentloop makes AI agents prove their work and remember their mistakes.
package main

import (
	"os"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
