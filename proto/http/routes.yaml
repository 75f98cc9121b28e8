# The HTTP route of each public method. The routes that carry raw bytes are
# written by hand, and described in openapi/additions.yaml.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: agentloop.service.v1.GatewayService.GetCaller
      get: /v1/caller
    - selector: agentloop.service.v1.GatewayService.Submit
      post: /v1/namespaces/{namespace}/loops
      body: "*"
    - selector: agentloop.service.v1.GatewayService.ListLoops
      get: /v1/namespaces/{namespace}/loops
    - selector: agentloop.service.v1.GatewayService.GetLoop
      get: /v1/namespaces/{namespace}/loops/{id}
    - selector: agentloop.service.v1.GatewayService.WatchLoop
      get: /v1/namespaces/{namespace}/loops/{id}/watch
    - selector: agentloop.service.v1.GatewayService.GetFiles
      get: /v1/namespaces/{namespace}/loops/{id}/files
    - selector: agentloop.service.v1.GatewayService.ListItems
      get: /v1/namespaces/{namespace}/loops/{id}/stages/{stage}/items
    - selector: agentloop.service.v1.GatewayService.Resume
      post: /v1/namespaces/{namespace}/loops/{id}/resume
      body: "*"
    - selector: agentloop.service.v1.GatewayService.Approve
      post: /v1/namespaces/{namespace}/loops/{id}/approve
      body: "*"
    - selector: agentloop.service.v1.GatewayService.Reject
      post: /v1/namespaces/{namespace}/loops/{id}/reject
      body: "*"
    - selector: agentloop.service.v1.GatewayService.Cancel
      post: /v1/namespaces/{namespace}/loops/{id}/cancel
      body: "*"
    - selector: agentloop.service.v1.GatewayService.WatchEvents
      get: /v1/namespaces/{namespace}/events
    - selector: agentloop.service.v1.GatewayService.ListCases
      get: /v1/namespaces/{namespace}/cases
    - selector: agentloop.service.v1.GatewayService.SearchCases
      get: /v1/namespaces/{namespace}/cases/search
    - selector: agentloop.service.v1.GatewayService.ListPools
      get: /v1/namespaces/{namespace}/pools
    - selector: agentloop.service.v1.CaseService.ListCaseFiles
      get: /v1/namespaces/{namespace}/case-files
    - selector: agentloop.service.v1.CaseService.ReadCaseFile
      get: /v1/namespaces/{namespace}/case-files/{file}
    - selector: agentloop.service.v1.CaseService.WriteCaseFile
      put: /v1/namespaces/{namespace}/case-files/{file}
      body: "*"
    - selector: agentloop.service.v1.CaseService.DeleteCaseFile
      delete: /v1/namespaces/{namespace}/case-files/{file}
    - selector: agentloop.service.v1.CaseService.AddCase
      post: /v1/namespaces/{namespace}/cases
      body: "*"
    - selector: agentloop.service.v1.CaseService.MarkCase
      post: /v1/namespaces/{namespace}/case-files/{file}/mark
      body: "*"
    - selector: agentloop.service.v1.CaseService.ListCaseReaders
      get: /v1/namespaces/{namespace}/case-files/{file}/readers
    - selector: agentloop.service.v1.CaseService.GetCaseStats
      get: /v1/namespaces/{namespace}/cases/stats
    - selector: agentloop.service.v1.CaseService.RecordOutcomes
      post: /v1/namespaces/{namespace}/outcomes
      body: "*"
    - selector: agentloop.service.v1.OperationsService.ListNamespaces
      get: /v1/namespaces
    - selector: agentloop.service.v1.OperationsService.ListPipelines
      get: /v1/namespaces/{namespace}/pipelines
    - selector: agentloop.service.v1.OperationsService.Pause
      post: /v1/namespaces/{namespace}/pause
      body: "*"
    - selector: agentloop.service.v1.OperationsService.Unpause
      post: /v1/namespaces/{namespace}/unpause
      body: "*"
    - selector: agentloop.service.v1.OperationsService.GetUsage
      get: /v1/namespaces/{namespace}/usage
    - selector: agentloop.service.v1.OperationsService.ListActions
      get: /v1/namespaces/{namespace}/actions
    - selector: agentloop.service.v1.OperationsService.ListTriggers
      get: /v1/namespaces/{namespace}/triggers
    - selector: agentloop.service.v1.OperationsService.GetDelivery
      get: /v1/namespaces/{namespace}/triggers/{trigger}/deliveries/{id}
    - selector: agentloop.service.v1.OperationsService.RetryDelivery
      post: /v1/namespaces/{namespace}/triggers/{trigger}/deliveries/{id}/retry
      body: "*"
    - selector: agentloop.service.v1.OperationsService.DropDelivery
      delete: /v1/namespaces/{namespace}/triggers/{trigger}/deliveries/{id}
