# yaml-language-server: $schema=pipeline.schema.json
# Every key of a pipeline. The comments are the schema's descriptions.
name: port-modules                 # By default, the file's name.
description: Ports each module     # Shown in lists, and to the planner.
domain: engineering                # Goes into the cases: engineering, copywriting, sales, research or any word. By default, general.
workspace: project                 # Stages start in an empty folder (none, the default) or in a copy of the project.
max_retries: 3                     # Further cycles after the first, for the whole loop.
on_exhausted: escalate             # When the retries run out, call a person (the default) or fail.

inputs:                            # By name. Undeclared inputs pass through.
  modules:
    description: A JSON array      # Shown when the input is missing.
    required: true                 # Refuse a run without it.
    default: "[]"                  # Used when none is given.
    private: false                 # Keep it out of cases, reports and notifications.
    sources: false                 # Take its files and URLs as documents to cite.

budget:                            # Bounds one loop. When it is spent, a person is called.
  tokens: 500000                   # Input plus output.
  cost_usd: 5                      # US dollars, for the tokens whose price is known.
  duration: 1h                     # The loop's time, except while it is escalated or interrupted.

environment:                       # For agents and gates alike.
  setup: npm ci                    # A shell line that prepares a workspace. Reused until a lock file changes.
  share: [testdata/large]          # Ignored paths of the project, lent read-only.
  cache: [.cache]                  # Paths kept between tasks.
  env: [DATABASE_URL]              # Variables to pass through.
  network: true                    # false cuts tasks off from the network.

agents:                            # By name. Each has one of model, cli, command, worker, template and outbox.
  default:
    model: openai/my-model         # anthropic/NAME or openai/NAME for the built-in agent. Beside cli, that program's own name for a model.
    base_url: http://localhost:11434/v1 # Another server than the provider's.
    api_key_env: MY_KEY            # The variable that holds the key.
    max_turns: 50                  # The most answers in one stage.
    max_tokens: 8000               # The longest answer, thinking included.
    context_tokens: 32768          # The model's context. Prompts and tool results are sized to fit it.
    tools: true                    # false offers the model none.
    env: [NPM_TOKEN]               # Variables to pass through.
    network: true                  # true keeps the network where the environment has none.
    price:                         # US dollars per million tokens.
      input: 3                     # Required. Of tokens read.
      output: 15                   # Required. Of tokens written.
      cache_read: 0.3              # By default, as input.
      cache_write: 3.75            # By default, as input.
    mcp:                           # Servers whose tools the model may call, by name. Each has a command or a url.
      tracker:
        command: ./tracker-server  # A shell line, or a program and its arguments, started in the workspace.
        env: [TRACKER_TOKEN]       # Variables to pass to the command.
      docs:
        url: https://docs.example.com/mcp # A server that speaks streamable HTTP.
        token_env: DOCS_TOKEN      # The variable that holds its bearer token.
  coder:
    cli: claude                    # A coding CLI.
    args: [--allowedTools=Bash]    # Further arguments for the CLI.
  script:
    command: ./my-agent.sh         # A shell line, or a program and its arguments. The prompt is its standard input.
  function:
    worker: summarise              # The pool that a Go or Python function serves.
  form:
    template:                      # Files to render, by path, with no process.
      notice.md: "{{.goal}}"
  mailer:
    outbox:                        # Packs a sequence of emails as .eml files and a CSV, with no process.
      sequence: sequence.md        # Required. The file to read.
      folder: outbox               # Required. The folder to write.
      from: Sales <sales@example.com> # The sender's name and address.
      to: "{{.inputs.email}}"      # The recipient.
      postal_address: 18 Example Street, Springfield, OH 45501 # The sender's, for the footer.
      opt_out: stop@example.com    # The address or URL at which to opt out.
      contact: help@example.com    # Where to send complaints.
      consent: Met at a trade fair # Why the recipient may be written to.
      lead: Opened a new depot     # What is known of the recipient. If it is Japanese, auto rules want consent before any stage.
      rules: auto                  # Whose rules the footer follows: us, jp, both or auto.

stages:                            # Required. The work, in order.
  - id: port                       # Required. Letters, digits, _ and -.
    role: Porting Engineer         # Required. The specialist who does it.
    prompt: Port {{.item}}.        # What to do. A Go template over .goal, .inputs, .item and .index.
    agent: coder                   # By default, the agent named default.
    for_each: inputs.modules       # Run it once for each item of inputs.NAME, or of a JSON file that an earlier stage handed on.
    max_parallel: 8                # The most items at once.
    tolerate_failures: 5%          # How many items may fail: a number, or a percentage.
    only: ["src/{{.item}}/**"]     # The sole globs that it may change, besides its outputs and notes.
    protect: ["docs/**"]           # Globs that it may not change.
    pool: default                  # Which workers run it and its gates, with a server.
    timeout: 20m                   # For the agent, for setup, and for each run of a gate.
    gates:                         # Required. What proves the work. All must pass.
      - command: {run: npm run lint}
  - id: finish
    role: Release Engineer
    needs: [port]                  # By default, the stage above. [] starts it at once.
    outputs: [CHANGES.md]          # Files that must exist afterwards.
    notes: [approach.md]           # The same, but never applied to your tree.
    harvest:                       # What Compress keeps in the case: a file, or FILE.md#Heading, by label.
      approach: approach.md
    on_fail: port                  # The earlier stage to rerun from. By default, this one.
    gates:
      - command: {run: npm test}
