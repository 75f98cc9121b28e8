name: summary
inputs:
  document: {required: true}
agents:
  default: {worker: summariser}
stages:
  - id: summarise
    role: Summariser
    outputs: [summary.md]
    gates:
      - file: {path: summary.md, min_words: 10, max_words: 40}
