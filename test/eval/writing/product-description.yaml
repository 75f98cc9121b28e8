name: product-description
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Product Copywriter
    prompt: |
      Describe the product in {{.inputs.source}} for a web shop, in one paragraph of 30 to 70 words. Give its volume,
      weight and price. Use no hype, no exclamation marks, and no figure that the source lacks.
    outputs: [description.md]
    gates:
      - file:
          path: description.md
          contains: [Fellway, "22", "640", "79"]
          not_contains: ["!", perfect, ultimate, amazing, revolutionary, "Volume:"]
          min_words: 30
          max_words: 70
      - command:
          run: >-
            known=$(grep -oE '[0-9]+' .agentloop/inputs/source);
            ! grep -oE '[0-9]+' description.md | grep -vxF "$known" | sed 's/$/ is not a figure in the source/' | grep .
