name: bench-fan-out
inputs:
  count: {required: true}
agents:
  default: {worker: bench}
stages:
  - {id: list, role: Surveyor, outputs: [items.json], gates: [file: {path: items.json}]}
  - {id: each, role: Builder, for_each: items.json, max_parallel: 1000, outputs: [item.md], gates: [file: {path: item.md, contains: each}]}
