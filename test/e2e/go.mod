module github.com/agentloop-dev/agentloop/test/e2e

go 1.26.0
