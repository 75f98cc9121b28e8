name: incident-summary
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Incident Report Writer
    prompt: |
      Summarise the incident in {{.inputs.source}} in at most 120 words, under the Markdown headings "## Impact",
      "## Cause" and "## Prevention". Use no figure that the source lacks.
    outputs: [summary.md]
    gates:
      - file:
          path: summary.md
          matches: ['^## Impact[^#]*212', '^## Cause[^#]*certificate', '^## Prevention[^#]*30']
          max_words: 120
      - command:
          run: >-
            known=$(grep -oE '[0-9]+' .agentloop/inputs/source);
            ! grep -oE '[0-9]+' summary.md | grep -vxF "$known" | sed 's/$/ is not a figure in the source/' | grep .
