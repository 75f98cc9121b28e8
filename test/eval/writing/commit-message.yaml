name: commit-message
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Commit Message Writer
    prompt: |
      Write the commit message for the change in {{.inputs.source}}: a subject line of at most 60 characters that
      starts with "Fix", an empty line, then a sentence or two on why. Do not repeat the diff.
    outputs: [message.txt]
    gates:
      - file:
          path: message.txt
          matches: ['\AFix.{5,57}\n\n\S', '(?i)shipping']
          not_contains: ["+++", "@@"]
          min_words: 12
          max_words: 70
