package embedded

import (
	"testing"

	"go.uber.org/goleak"
)

// `agentloop mcp` opens and closes an engine for each call, so a closed one must leave nothing running.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }
