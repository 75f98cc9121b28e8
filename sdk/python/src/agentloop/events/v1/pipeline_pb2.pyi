import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Workspace(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    WORKSPACE_UNSPECIFIED: _ClassVar[Workspace]
    WORKSPACE_NONE: _ClassVar[Workspace]
    WORKSPACE_PROJECT: _ClassVar[Workspace]
WORKSPACE_UNSPECIFIED: Workspace
WORKSPACE_NONE: Workspace
WORKSPACE_PROJECT: Workspace

class Pipeline(_message.Message):
    __slots__ = ("name", "description", "domain", "workspace", "inputs", "max_retries", "fail_when_exhausted", "budget", "environment", "agents", "stages", "own_environment")
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Agent
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    MAX_RETRIES_FIELD_NUMBER: _ClassVar[int]
    FAIL_WHEN_EXHAUSTED_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    OWN_ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    domain: str
    workspace: Workspace
    inputs: _containers.RepeatedCompositeFieldContainer[InputSpec]
    max_retries: int
    fail_when_exhausted: bool
    budget: Budget
    environment: Environment
    agents: _containers.MessageMap[str, Agent]
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    own_environment: Environment
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., domain: _Optional[str] = ..., workspace: _Optional[_Union[Workspace, str]] = ..., inputs: _Optional[_Iterable[_Union[InputSpec, _Mapping]]] = ..., max_retries: _Optional[int] = ..., fail_when_exhausted: bool = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., environment: _Optional[_Union[Environment, _Mapping]] = ..., agents: _Optional[_Mapping[str, Agent]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., own_environment: _Optional[_Union[Environment, _Mapping]] = ...) -> None: ...

class InputSpec(_message.Message):
    __slots__ = ("name", "description", "required", "default", "private", "sources")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    required: bool
    default: str
    private: bool
    sources: bool
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., required: bool = ..., default: _Optional[str] = ..., private: bool = ..., sources: bool = ...) -> None: ...

class Budget(_message.Message):
    __slots__ = ("tokens", "cost_usd", "duration")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    tokens: int
    cost_usd: float
    duration: _duration_pb2.Duration
    def __init__(self, tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Environment(_message.Message):
    __slots__ = ("setup", "share", "cache", "env", "offline")
    SETUP_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    CACHE_FIELD_NUMBER: _ClassVar[int]
    ENV_FIELD_NUMBER: _ClassVar[int]
    OFFLINE_FIELD_NUMBER: _ClassVar[int]
    setup: str
    share: _containers.RepeatedScalarFieldContainer[str]
    cache: _containers.RepeatedScalarFieldContainer[str]
    env: _containers.RepeatedScalarFieldContainer[str]
    offline: bool
    def __init__(self, setup: _Optional[str] = ..., share: _Optional[_Iterable[str]] = ..., cache: _Optional[_Iterable[str]] = ..., env: _Optional[_Iterable[str]] = ..., offline: bool = ...) -> None: ...

class Agent(_message.Message):
    __slots__ = ("command", "template", "model", "cli", "outbox", "worker", "env", "price", "online", "project_name")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CLI_FIELD_NUMBER: _ClassVar[int]
    OUTBOX_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    ENV_FIELD_NUMBER: _ClassVar[int]
    PRICE_FIELD_NUMBER: _ClassVar[int]
    ONLINE_FIELD_NUMBER: _ClassVar[int]
    PROJECT_NAME_FIELD_NUMBER: _ClassVar[int]
    command: CommandAgent
    template: TemplateAgent
    model: ModelAgent
    cli: CliAgent
    outbox: OutboxAgent
    worker: WorkerAgent
    env: _containers.RepeatedScalarFieldContainer[str]
    price: Price
    online: bool
    project_name: str
    def __init__(self, command: _Optional[_Union[CommandAgent, _Mapping]] = ..., template: _Optional[_Union[TemplateAgent, _Mapping]] = ..., model: _Optional[_Union[ModelAgent, _Mapping]] = ..., cli: _Optional[_Union[CliAgent, _Mapping]] = ..., outbox: _Optional[_Union[OutboxAgent, _Mapping]] = ..., worker: _Optional[_Union[WorkerAgent, _Mapping]] = ..., env: _Optional[_Iterable[str]] = ..., price: _Optional[_Union[Price, _Mapping]] = ..., online: bool = ..., project_name: _Optional[str] = ...) -> None: ...

class Price(_message.Message):
    __slots__ = ("input", "output", "cache_read", "cache_write")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_FIELD_NUMBER: _ClassVar[int]
    input: float
    output: float
    cache_read: float
    cache_write: float
    def __init__(self, input: _Optional[float] = ..., output: _Optional[float] = ..., cache_read: _Optional[float] = ..., cache_write: _Optional[float] = ...) -> None: ...

class ModelAgent(_message.Message):
    __slots__ = ("provider", "name", "base_url", "api_key_env", "max_turns", "max_tokens", "without_tools", "mcp", "context_tokens", "without_usual_key", "without_commands")
    class McpEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: McpServer
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[McpServer, _Mapping]] = ...) -> None: ...
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    BASE_URL_FIELD_NUMBER: _ClassVar[int]
    API_KEY_ENV_FIELD_NUMBER: _ClassVar[int]
    MAX_TURNS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_TOOLS_FIELD_NUMBER: _ClassVar[int]
    MCP_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_USUAL_KEY_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_COMMANDS_FIELD_NUMBER: _ClassVar[int]
    provider: str
    name: str
    base_url: str
    api_key_env: str
    max_turns: int
    max_tokens: int
    without_tools: bool
    mcp: _containers.MessageMap[str, McpServer]
    context_tokens: int
    without_usual_key: bool
    without_commands: bool
    def __init__(self, provider: _Optional[str] = ..., name: _Optional[str] = ..., base_url: _Optional[str] = ..., api_key_env: _Optional[str] = ..., max_turns: _Optional[int] = ..., max_tokens: _Optional[int] = ..., without_tools: bool = ..., mcp: _Optional[_Mapping[str, McpServer]] = ..., context_tokens: _Optional[int] = ..., without_usual_key: bool = ..., without_commands: bool = ...) -> None: ...

class McpServer(_message.Message):
    __slots__ = ("command", "url", "env", "token_env")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    ENV_FIELD_NUMBER: _ClassVar[int]
    TOKEN_ENV_FIELD_NUMBER: _ClassVar[int]
    command: CommandAgent
    url: str
    env: _containers.RepeatedScalarFieldContainer[str]
    token_env: str
    def __init__(self, command: _Optional[_Union[CommandAgent, _Mapping]] = ..., url: _Optional[str] = ..., env: _Optional[_Iterable[str]] = ..., token_env: _Optional[str] = ...) -> None: ...

class CliAgent(_message.Message):
    __slots__ = ("preset", "model", "args")
    PRESET_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    preset: str
    model: str
    args: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, preset: _Optional[str] = ..., model: _Optional[str] = ..., args: _Optional[_Iterable[str]] = ...) -> None: ...

class CommandAgent(_message.Message):
    __slots__ = ("shell", "argv")
    SHELL_FIELD_NUMBER: _ClassVar[int]
    ARGV_FIELD_NUMBER: _ClassVar[int]
    shell: str
    argv: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, shell: _Optional[str] = ..., argv: _Optional[_Iterable[str]] = ...) -> None: ...

class OutboxAgent(_message.Message):
    __slots__ = ("sequence", "folder", "envelope")
    class EnvelopeEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    sequence: str
    folder: str
    envelope: _containers.ScalarMap[str, str]
    def __init__(self, sequence: _Optional[str] = ..., folder: _Optional[str] = ..., envelope: _Optional[_Mapping[str, str]] = ...) -> None: ...

class WorkerAgent(_message.Message):
    __slots__ = ("pool",)
    POOL_FIELD_NUMBER: _ClassVar[int]
    pool: str
    def __init__(self, pool: _Optional[str] = ...) -> None: ...

class TemplateAgent(_message.Message):
    __slots__ = ("files",)
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    files: _containers.ScalarMap[str, str]
    def __init__(self, files: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("id", "role", "prompt", "agent", "needs", "outputs", "notes", "harvest", "protect", "only", "on_fail", "pool", "timeout", "gates", "pass_criteria", "for_each")
    class HarvestEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    HARVEST_FIELD_NUMBER: _ClassVar[int]
    PROTECT_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    ON_FAIL_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    GATES_FIELD_NUMBER: _ClassVar[int]
    PASS_CRITERIA_FIELD_NUMBER: _ClassVar[int]
    FOR_EACH_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: str
    prompt: str
    agent: str
    needs: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    notes: _containers.RepeatedScalarFieldContainer[str]
    harvest: _containers.ScalarMap[str, str]
    protect: _containers.RepeatedScalarFieldContainer[str]
    only: _containers.RepeatedScalarFieldContainer[str]
    on_fail: str
    pool: str
    timeout: _duration_pb2.Duration
    gates: _containers.RepeatedCompositeFieldContainer[Gate]
    pass_criteria: _containers.RepeatedScalarFieldContainer[str]
    for_each: ForEach
    def __init__(self, id: _Optional[str] = ..., role: _Optional[str] = ..., prompt: _Optional[str] = ..., agent: _Optional[str] = ..., needs: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., notes: _Optional[_Iterable[str]] = ..., harvest: _Optional[_Mapping[str, str]] = ..., protect: _Optional[_Iterable[str]] = ..., only: _Optional[_Iterable[str]] = ..., on_fail: _Optional[str] = ..., pool: _Optional[str] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., gates: _Optional[_Iterable[_Union[Gate, _Mapping]]] = ..., pass_criteria: _Optional[_Iterable[str]] = ..., for_each: _Optional[_Union[ForEach, _Mapping]] = ...) -> None: ...

class ForEach(_message.Message):
    __slots__ = ("file", "input", "max_parallel", "tolerated", "tolerated_percent", "max_items")
    FILE_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MAX_PARALLEL_FIELD_NUMBER: _ClassVar[int]
    TOLERATED_FIELD_NUMBER: _ClassVar[int]
    TOLERATED_PERCENT_FIELD_NUMBER: _ClassVar[int]
    MAX_ITEMS_FIELD_NUMBER: _ClassVar[int]
    file: str
    input: str
    max_parallel: int
    tolerated: int
    tolerated_percent: float
    max_items: int
    def __init__(self, file: _Optional[str] = ..., input: _Optional[str] = ..., max_parallel: _Optional[int] = ..., tolerated: _Optional[int] = ..., tolerated_percent: _Optional[float] = ..., max_items: _Optional[int] = ...) -> None: ...

class Gate(_message.Message):
    __slots__ = ("kind", "options")
    KIND_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    kind: str
    options: _struct_pb2.Struct
    def __init__(self, kind: _Optional[str] = ..., options: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...
