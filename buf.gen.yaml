version: v2
plugins:
  - local: protoc-gen-go
    out: pkg/api
    opt: module=github.com/agentloop-dev/agentloop/pkg/api
  - local: protoc-gen-go-grpc
    out: pkg/api
    opt: module=github.com/agentloop-dev/agentloop/pkg/api
