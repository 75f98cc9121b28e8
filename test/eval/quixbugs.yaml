# Each task fills in the words in capitals.
name: quixbugs
domain: engineering
workspace: project
on_exhausted: fail
stages:
  - id: fix
    role: Python Bug Fixer
    prompt: |
      {{.goal}}. One line of python_programs/PROGRAM.py is wrong, so the function does not do what the text below it
      says, and its tests fail. Find that line and correct it.
    outputs: [python_programs/PROGRAM.py]
    only: [python_programs/PROGRAM.py]
    gates:
      # Some of the bugs loop for ever.
      - red_green: {run: python3 -m pytest, test_timeout: PATIENCE, timeout: 15m, reruns: 1}
