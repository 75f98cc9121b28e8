package worker

import "github.com/agentloop-dev/agentloop/services/worker/internal/preset"

// CLI is a coding agent's program that a worker can run.
type CLI = preset.CLI

// CLIs returns them in order of preference, as this machine has them. It starts none.
func CLIs() []CLI { return preset.Survey() }
