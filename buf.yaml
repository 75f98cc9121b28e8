version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  ignore_only:
    # The gateway passes CaseService's requests on to MemoryService as they are.
    RPC_REQUEST_RESPONSE_UNIQUE: [proto/agentloop/service/v1/cases.proto, proto/agentloop/service/v1/memory.proto]
breaking:
  use: [FILE]
