version: v2
plugins:
  - local: protoc-gen-go
    out: pkg/api
    opt: module=github.com/agentloop-dev/agentloop/pkg/api
  - local: protoc-gen-go-grpc
    out: pkg/api
    opt: module=github.com/agentloop-dev/agentloop/pkg/api
  - local: protoc-gen-grpc-gateway
    out: services/gateway/internal/httpapi
    strategy: all
    opt:
      - module=github.com/agentloop-dev/agentloop/pkg/api
      - standalone=true
      - grpc_api_configuration=proto/http/routes.yaml
  - local: [go, run, ./proto/http/openapi]
    out: services/gateway/internal/httpapi
    strategy: all
    opt:
      - grpc_api_configuration=proto/http/routes.yaml
      - allow_merge=true
      - json_names_for_fields=false
      - simple_operation_ids=true
      - openapi_naming_strategy=simple
      - disable_default_errors=true
      - disable_service_tags=true
