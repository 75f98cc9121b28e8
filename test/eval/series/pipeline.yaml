name: repair-ticket
domain: maintenance
on_exhausted: fail
stages:
  - id: record
    role: Maintenance Clerk
    prompt: |
      {{.goal}} as a JSON object with the keys flat (a number) and problem (a few words).
      The tenant wrote: {{.inputs.message}}
    outputs: [ticket.json]
    gates:
      - file: {path: ticket.json, matches: ['"flat": *{{.inputs.flat}}\b']}
      - command: {run: house-style ticket.json}
