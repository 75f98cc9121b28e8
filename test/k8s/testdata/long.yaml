name: long
agents:
  default: {command: 'sleep 60; echo done >out.txt'}
stages:
  - {id: write, role: Writer, prompt: Write., outputs: [out.txt], gates: [{file: {path: out.txt}}]}
