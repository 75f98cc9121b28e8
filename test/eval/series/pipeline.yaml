name: tenant-notice
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Building Manager
    prompt: "{{.goal}}, in one or two short sentences on one line, from the facts in {{.inputs.source}}."
    outputs: [notice.txt]
    gates:
      - file: {path: notice.txt, contains: "{{.inputs.day}}", max_words: 50}
      - command: {run: house-style notice.txt}
