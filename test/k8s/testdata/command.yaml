name: command
agents:
  default:
    command: |
      {
        echo "user $(id -u)"
        git init -q "$TMPDIR/repository" && echo "git works"
        cat /etc/agentloop/worker/token >/dev/null 2>&1 && echo "token readable" || echo "token hidden"
      } >report.txt
stages:
  - {id: report, role: Reporter, prompt: Report., outputs: [report.txt], gates: [{command: {run: test -s report.txt}}]}
