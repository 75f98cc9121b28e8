name: bench
agents:
  default: {worker: bench}
stages:
  - {id: survey, role: Surveyor, outputs: [survey.md], gates: [file: {path: survey.md, contains: hand-off}]}
  - {id: design, role: Designer, outputs: [design.md], gates: [file: {path: design.md, contains: hand-off}]}
  - {id: build, role: Builder, outputs: [build.md], gates: [file: {path: build.md, contains: hand-off}]}
  - {id: review, role: Reviewer, outputs: [review.md], gates: [file: {path: review.md, contains: hand-off}]}
  - {id: report, role: Reporter, outputs: [report.md], gates: [file: {path: report.md, contains: hand-off}]}
