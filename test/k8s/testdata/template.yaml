name: template
agents:
  default: {template: {out.txt: "{{.goal}}"}}
stages:
  - {id: write, role: Writer, prompt: Write., outputs: [out.txt], gates: [{file: {path: out.txt}}]}
