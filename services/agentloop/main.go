// Command agentloop makes AI agents prove their work and remember their mistakes.
package main

import (
	"os"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/cli"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func main() {
	sandbox.Main()
	os.Exit(cli.Main(os.Args[1:]))
}
