name: burst
agents:
  default: {template: {out.txt: "{{.goal}}"}}
stages:
  - {id: write, role: Writer, pool: burst, prompt: Write., outputs: [out.txt], gates: [{file: {path: out.txt}}]}
