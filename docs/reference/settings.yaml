# yaml-language-server: $schema=settings.schema.json
# Every key of agentloop.yaml. The comments are the schema's descriptions.
project: shop                      # Shown in etapas.json. By default, the folder's name.
language: en                       # Of new cases: en (the default) or ja.
agents: {}                         # As in a pipeline, whose own agents win.
environment: {}                    # As in a pipeline, whose setup wins. Lists are joined.
budget: {}                         # As in a pipeline, for each bound that it leaves out.
prices: {}                         # By model, each as an agent's price.
planner: default                   # The agent that drafts pipelines for `run auto`.
distiller: none                    # The agent that generalises lessons, or none. By default, the default agent if it is a model.
test_command: go test ./...        # Runs the whole suite. By default, it is looked for at each run.
detect_environment: true           # Add to environment what the project seems to need.
concurrency: 16                    # Tasks that one command runs at once.
redeliveries: 5                    # Further tries of a step after faults of the infrastructure.
lease: 15s                         # How long a silent worker keeps a task.
retention: 30d                     # How long a finished loop is kept. By default, for ever.
cases_per_stage: 3                 # How many cases of each type a stage is given.
case_budget: 24KiB                 # How much text of cases a stage is given.
trace_url: http://localhost:16686/trace/{trace_id} # Where the console links a loop's trace.
work_dir: ~/.cache/agentloop       # Where workspaces lie. By default, in your cache folder.

embeddings:                        # An OpenAI-compatible endpoint that helps to rank cases.
  model: nomic-embed-text          # Its model, or none.
  base_url: http://localhost:11434/v1 # By default, OPENAI_BASE_URL, or else OpenAI.
  api_key_env: MY_KEY              # The variable that holds the key. By default, OPENAI_API_KEY.

sandbox:                           # Further paths for tasks. Only AGENTLOOP_SANDBOX=off turns it off.
  writable: [~/.gradle]            # Paths that tasks may change.
  readable: [~/.npmrc]             # Hidden paths that tasks may read after all.
  hidden: [~/clients]              # Paths that tasks may not read.

fetch:                             # For sources given as URLs.
  allow_private: [10.0.0.0/8]      # Private, loopback and link-local addresses to allow, or true for all.
  timeout: 1m                      # For each URL.
  max_size: 64MiB                  # For each URL.

limits:                            # Past these, a request is refused or a stage fails.
  goal: 1MiB                       # The goal, and an input given as text.
  pipeline: 1MiB                   # A pipeline file.
  stages: 1000                     # Stages in a pipeline.
  case: 1MiB                       # A case file.
  items: 100000                    # Items in a fan-out.
  artifact: 1GiB                   # One file, or a whole compressed snapshot.
  output: 16MiB                    # What is kept of one command's output.
  processes: 8192                  # One command's processes and threads at once.
  disk: 16GiB                      # The files that one command writes.
  calls: 16384                     # Calls in flight at one gateway.
  backlog: 32MiB                   # Large requests in flight at one gateway.
