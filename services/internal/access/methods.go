package access

import (
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// scope is where a method finds who may call it.
type scope int

const (
	// The request names a namespace, in which the token needs one of the roles.
	named scope = iota
	// The request holds a lease. The token needs one of the roles somewhere, and
	// the dispatcher, which alone can read the lease, calls Require.
	leased
	// The method tells a token only of itself, so one of the roles anywhere will do.
	itself
	// Only another service may call, by its certificate.
	services
	anyone
)

// rule says who may call a method. An admin has every role.
type rule struct {
	scope scope
	roles []tenancy.Role
}

var (
	readers    = rule{named, []tenancy.Role{tenancy.Viewer, tenancy.Submitter, tenancy.Approver}}
	submitters = rule{named, []tenancy.Role{tenancy.Submitter}}
	approvers  = rule{named, []tenancy.Role{tenancy.Approver}}
	workers    = rule{named, []tenancy.Role{tenancy.Worker}}
	admins     = rule{named, nil}
	uploaders  = rule{named, []tenancy.Role{tenancy.Submitter, tenancy.Worker}}
	members    = rule{named, []tenancy.Role{tenancy.Viewer, tenancy.Submitter, tenancy.Approver, tenancy.Worker}}
	holders    = rule{leased, []tenancy.Role{tenancy.Worker}}
)

const ours = "/agentloop.service.v1."

// methods lists all that may be called. Whatever it lacks is denied.
var methods = map[string]rule{
	ours + "GatewayService/GetCaller": {itself, members.roles},

	ours + "GatewayService/GetLoop":     readers,
	ours + "GatewayService/ListLoops":   readers,
	ours + "GatewayService/WatchLoop":   readers,
	ours + "GatewayService/WatchEvents": readers,
	ours + "GatewayService/GetFiles":    readers,
	ours + "GatewayService/ListItems":   readers,
	ours + "GatewayService/ListCases":   readers,
	ours + "GatewayService/SearchCases": readers,
	ours + "GatewayService/ListPools":   readers,
	// Resume spends money and changes what runs, and Cancel throws work away.
	ours + "GatewayService/Submit":  submitters,
	ours + "GatewayService/Resume":  submitters,
	ours + "GatewayService/Cancel":  submitters,
	ours + "GatewayService/Approve": approvers,
	ours + "GatewayService/Reject":  approvers,

	ours + "CaseService/ListCaseFiles":   readers,
	ours + "CaseService/ReadCaseFile":    readers,
	ours + "CaseService/GetCaseStats":    readers,
	ours + "CaseService/ListCaseReaders": readers,
	// A case steers every later agent, and its guard can fail every later stage.
	ours + "CaseService/WriteCaseFile":  admins,
	ours + "CaseService/DeleteCaseFile": admins,
	ours + "CaseService/AddCase":        admins,
	ours + "CaseService/MarkCase":       admins,
	ours + "CaseService/RecordOutcomes": admins,

	// It names no namespace, and lists only the token's own.
	ours + "OperationsService/ListNamespaces": {leased, readers.roles},
	ours + "OperationsService/ListPipelines":  readers,
	ours + "OperationsService/GetUsage":       readers,
	ours + "OperationsService/ListActions":    readers,
	ours + "OperationsService/ListTriggers":   readers,
	ours + "OperationsService/GetDelivery":    readers,
	ours + "OperationsService/RetryDelivery":  admins,
	ours + "OperationsService/DropDelivery":   admins,
	ours + "OperationsService/Pause":          admins,
	ours + "OperationsService/Unpause":        admins,

	ours + "BackupService/Export": admins,
	ours + "BackupService/Import": admins,

	ours + "ArtifactService/Get": members,
	ours + "ArtifactService/Has": members,
	ours + "ArtifactService/Put": uploaders,

	ours + "DispatcherService/Join":     workers,
	ours + "DispatcherService/Leave":    workers,
	ours + "DispatcherService/Lease":    workers,
	ours + "DispatcherService/Renew":    holders,
	ours + "DispatcherService/Progress": holders,
	ours + "DispatcherService/Permit":   holders,
	ours + "DispatcherService/Report":   holders,

	ours + "MemoryService/Rank":         {scope: services},
	ours + "MemoryService/Select":       {scope: services},
	ours + "MemoryService/Catalog":      {scope: services},
	ours + "MemoryService/Save":         {scope: services},
	ours + "MemoryService/KeepHarvests": {scope: services},

	ours + "MemoryService/ExportLedger": {scope: services},
	ours + "MemoryService/ImportLedger": {scope: services},

	ours + "MemoryService/ListCaseFiles":  {scope: services},
	ours + "MemoryService/ReadCaseFile":   {scope: services},
	ours + "MemoryService/WriteCaseFile":  {scope: services},
	ours + "MemoryService/DeleteCaseFile": {scope: services},
	ours + "MemoryService/AddCase":        {scope: services},
	ours + "MemoryService/MarkCase":       {scope: services},
	ours + "MemoryService/GetCaseStats":   {scope: services},
	ours + "MemoryService/RecordOutcomes": {scope: services},

	"/grpc.health.v1.Health/Check":                                   {scope: anyone},
	"/grpc.health.v1.Health/List":                                    {scope: anyone},
	"/grpc.health.v1.Health/Watch":                                   {scope: anyone},
	"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo":      {scope: anyone},
	"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": {scope: anyone},
}
