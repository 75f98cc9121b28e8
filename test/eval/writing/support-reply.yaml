name: support-reply
domain: copywriting
on_exhausted: fail
stages:
  - id: write
    role: Customer Support Writer
    prompt: |
      Reply to the customer in {{.inputs.source}}, in at most 90 words. Apologise, and give the order number, the
      refund and when it arrives. Sign as Sam from Brightware, and leave no placeholders.
    outputs: [reply.txt]
    gates:
      - file:
          path: reply.txt
          contains: [Marta, "58213", "39.90", Sam, Brightware]
          not_contains: ["[", "Agent's note"]
          matches: '(?i)sorry|apolog'
          max_words: 90
      - command:
          run: >-
            known=$(grep -oE '[0-9]+' .agentloop/inputs/source);
            ! grep -oE '[0-9]+' reply.txt | grep -vxF "$known" | sed 's/$/ is not a figure in the source/' | grep .
