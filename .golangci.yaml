version: "2"
run:
  timeout: 10m
  allow-parallel-runners: true
  build-tags: [backends, clis, k8s, repositories]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - gomoddirectives
    - gosec
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - protogetter
    - revive
    - sloglint
    - thelper
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        pure-core:
          files: ["**/services/internal/loop/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp
            - crypto/sha256
            - encoding/hex
            - errors
            - fmt
            - iter
            - maps
            - math
            - slices
            - strings
            - time
            - google.golang.org/protobuf
            - github.com/agentloop-dev/agentloop/pkg/api/eventsv1
        public-api:
          files: ["**/pkg/**"]
          deny:
            - pkg: github.com/agentloop-dev/agentloop/services
              desc: the public API stands alone
        services-apart:
          files: ["**/services/**", "!**/services/agentloop/**"]
          list-mode: lax
          allow:
            # Go itself keeps these from every other service.
            - github.com/agentloop-dev/agentloop/services/internal/
            - github.com/agentloop-dev/agentloop/services/compressor/internal/
            - github.com/agentloop-dev/agentloop/services/gateway/internal/
            - github.com/agentloop-dev/agentloop/services/memory/internal/
            - github.com/agentloop-dev/agentloop/services/planner/internal/
            - github.com/agentloop-dev/agentloop/services/worker/internal/
          deny:
            - pkg: github.com/agentloop-dev/agentloop/services/
              desc: services meet only through gRPC and events
        worker-speaks-grpc:
          files: ["**/services/worker/**", "!$test"]
          deny:
            - pkg: github.com/nats-io
              desc: workers run untrusted code, so they never reach NATS
            - pkg: github.com/agentloop-dev/agentloop/services/internal/eventlog
              desc: workers run untrusted code, so they never reach the log
        clients-speak-grpc:
          files: ["**/services/agentloop/internal/{cli,console,mcpserver}/*.go", "!$test"]
          deny:
            - pkg: github.com/nats-io
              desc: a client reaches loops only through the gateway, so a folder and a server behave alike
            - pkg: github.com/agentloop-dev/agentloop/services/internal/eventlog
              desc: a client reaches loops only through the gateway, so a folder and a server behave alike
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After)$
          msg: the state machine and the story are given the time
        - pattern: ^(agentkind|codingcli)\.Run$
          msg: only workers run agents
    gosec:
      # Running the user's commands on the user's files is the product's job,
      # and files in a project get the usual permissions.
      excludes: [G115, G122, G204, G301, G302, G304, G306, G702, G703]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        text: given the time
        path-except: services/internal/(loop|story)/
      - linters: [forbidigo]
        text: only workers
        path: services/(worker|internal/codingcli)/
      # The benchmark measures this checkout.
      - linters: [gomoddirectives]
        path: test/bench/go\.mod
        text: local replacement
formatters:
  enable: [gofumpt]
