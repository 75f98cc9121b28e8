name: release-notes
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Release Notes Writer
    prompt: |
      Turn the change log in {{.inputs.source}} into release notes for users: a Markdown heading with the version,
      then a bullet for each change. Leave out ticket numbers and internal changes.
    outputs: [notes.md]
    gates:
      - file:
          path: notes.md
          contains: [CSV, crash]
          not_contains: [TW-, runner]
          matches: ['^#+ .*2\.4\.0', '^[-*] .*(?i:dark)']
          max_words: 80
