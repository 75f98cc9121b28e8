name: bugfix
description: Reproduce a bug with a failing test, find its cause, fix it, and prove red to green.
domain: engineering
workspace: project

inputs:
  report:
    description: More about the bug, such as a stack trace or a ticket. Text, or @path.
    default: ""
  test_command:
    description: Runs the whole suite. Found by itself in Go, pytest, npm and cargo projects.
    default: ""

stages:
  - id: reproduce
    role: QA Reproducer Subagent
    prompt: |
      Write a test that fails because of this bug, and will pass once it is fixed:

      {{.goal}}
      {{with .inputs.report}}
      The full report: {{.}}
      {{end}}
      Read the code involved and the tests beside it, and follow their conventions. Assert the right
      behaviour through the public interface, with the smallest input that shows the bug. Where the
      report gives an example, use it. Keep the test free of clocks, randomness and the network.

      Run `{{.inputs.test_command}}` and check that your test fails on its assertion or on the
      reported crash, not on a typo or a missing import. Change only tests and their fixtures: do not
      fix the bug, and do not touch the runner's settings. No later stage may edit your test, so it
      must be right now.
    gates:
      - red: {tests_only: true}

  - id: root_cause
    role: Root Cause Analyst Subagent
    prompt: |
      A new test in this workspace fails because of this bug:

      {{.goal}}

      Run `{{.inputs.test_command}}` to see it. Follow the wrong value back from the failing assertion
      to the first line where the program departs from what was meant. Where the error shows is often
      not where it is made. Check your explanation against the code before you trust it, and look for
      other callers or copies with the same fault.

      Write root-cause.md in a few sentences: the file and function at fault, what it does, what it
      should do, and what else relies on it. It is kept for later bugs, so it must make sense without
      this workspace. Leave every other file as you found it.
    notes: [root-cause.md]
    only: [root-cause.md]
    harvest: {root_cause: root-cause.md}
    gates:
      - file: {path: root-cause.md, min_words: 5}

  - id: fix
    role: Core Fix Engineer Subagent
    prompt: |
      Fix this bug:

      {{.goal}}

      A new test reproduces it, and root-cause.md explains it. Check that explanation, then make the
      smallest change that removes the cause for every input, not only for the test's. Do not
      refactor, reformat or rename on the way.

      Run the whole suite with `{{.inputs.test_command}}`: the new test must pass, and so must every
      test that passed before. Leave alone any test that was already failing for another reason. Do
      not edit, skip or delete a test, or change how tests are run. If you believe that a test is
      wrong, report that you are blocked, and why.
    gates:
      - red_green: {tests_from: reproduce}

  - id: test
    role: Regression Test Subagent
    prompt: |
      This bug has just been fixed; root-cause.md says where:

      {{.goal}}

      Look for what the fix may have missed or broken: the boundaries of the changed condition, empty
      and extreme inputs, and the other callers of the changed code. Where the suite does not cover
      such a case, add a test in a new file; existing test files are frozen. If a new test shows that
      the fix is incomplete, correct the fix.

      Run `{{.inputs.test_command}}`, then write test-notes.md: what you checked, what you added, and
      any risk that remains.
    notes: [test-notes.md]
    gates:
      - red_green: {tests_from: reproduce, add_tests: true}

  - id: document
    role: Technical Writer Subagent
    prompt: |
      This bug has been fixed and tested; see root-cause.md and test-notes.md:

      {{.goal}}

      Update whatever the fix has made untrue: a doc comment, the README, the manual. If the project
      keeps a changelog, add an entry in its style. If nothing is outdated, change nothing. Do not
      change behaviour or tests.

      Write fix-summary.md for a reviewer, fit to be a commit message: a one-line subject, then the
      symptom, the cause, the fix, and the test that proves it.
    notes: [fix-summary.md]
    gates:
      - file: {path: fix-summary.md, min_words: 5}
      - red_green: {tests_from: reproduce, add_tests: true}
