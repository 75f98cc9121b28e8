name: load
agents:
  # The output is too large to ride in an event, so it passes through the object store.
  default: {command: 'sleep 1; yes "$AGENTLOOP_LOOP_ID" | head -n 2000 >out.txt'}
stages:
  - {id: write, role: Writer, prompt: Write., outputs: [out.txt], gates: [{command: {run: 'test "$(wc -l <out.txt)" = 2000'}}]}
