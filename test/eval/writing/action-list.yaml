name: action-list
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Meeting Secretary
    prompt: |
      List what people agreed to do in {{.inputs.source}}, one line each, in the form "- Name: task (day)". Leave out
      whatever nobody agreed to.
    outputs: [actions.md]
    gates:
      - file:
          path: actions.md
          matches: ['^- Priya: .*domain.*Friday', '^- Wen: .*budget.*Tuesday', '^- Lars: .*venue.*Monday']
          not_contains: logo
      - command: {run: "! grep -v -e '^- ' -e '^$' actions.md"}
