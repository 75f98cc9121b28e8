# Copy this to .github/workflows/. When an issue gets the label "agentloop", it
# runs bugfix, and opens a pull request if the fix is verified. See docs/ci.md.
name: agentloop bugfix

on:
  issues:
    types: [labeled]

permissions: {}

concurrency: agentloop-${{ github.event.issue.number }}-${{ github.event.label.name }}

defaults:
  run:
    shell: bash

jobs:
  # Agents act on a stranger's text here, so this job can write nothing.
  fix:
    if: github.event.label.name == 'agentloop'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"

      # Add here what your tests need, and the coding CLI if your agent is one.

      - name: Install agentloop
        env:
          SOURCE: ${{ vars.AGENTLOOP_SOURCE }}
        run: |
          git clone --quiet --depth 1 "${SOURCE:?set the variable AGENTLOOP_SOURCE to a git URL of agentloop}" "$RUNNER_TEMP/agentloop"
          GOBIN="$RUNNER_TEMP/bin" make -C "$RUNNER_TEMP/agentloop" install
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # The issue's text comes from the event's file, and is never part of a script.
      - name: Fix the bug
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          mkdir "$RUNNER_TEMP/result"
          jq -r '.issue.body // ""' "$GITHUB_EVENT_PATH" > "$RUNNER_TEMP/issue.md"
          title=$(jq -r .issue.title "$GITHUB_EVENT_PATH")

          # What earlier steps left in the checkout is no part of the fix.
          git add --all
          before=$(git write-tree)

          # Nothing that agents print may pass for a command to the runner.
          pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          echo "::stop-commands::$pause"
          trap 'echo "::$pause::"' EXIT
          agentloop run --apply --input "report=@$RUNNER_TEMP/issue.md" -- bugfix "$title" 2>&1

          git add --all
          git reset --quiet -- etapas.json
          git diff --cached --binary "$before" > "$RUNNER_TEMP/result/change.patch"

      - name: Report
        if: ${{ !cancelled() }}
        run: |
          # Even if an earlier step failed, publish needs an artifact to download.
          mkdir -p "$RUNNER_TEMP/result"
          agentloop report > "$RUNNER_TEMP/result/description.md"
          agentloop report --format junit > "$RUNNER_TEMP/result/gates.xml"
          cat "$RUNNER_TEMP/result/description.md" >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: agentloop
          path: ${{ runner.temp }}/result
          overwrite: true

  # This job can write, so it runs no agent and none of the project's code.
  publish:
    needs: fix
    if: ${{ !cancelled() && needs.fix.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      issues: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      ISSUE: ${{ github.event.issue.number }}
    steps:
      - uses: actions/checkout@v6

      - uses: actions/download-artifact@v7
        with:
          name: agentloop
          path: ${{ runner.temp }}/result

      - name: Open a pull request, or say why not
        run: |
          result=$RUNNER_TEMP/result
          if [ ! -s "$result/change.patch" ]; then
            [ -s "$result/description.md" ] || echo "agentloop could not start. The log of run $GITHUB_RUN_ID says why." > "$result/description.md"
            gh issue comment "$ISSUE" --body-file "$result/description.md"
            exit
          fi

          branch=agentloop/issue-$ISSUE-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
          title="Fix the bug reported in #$ISSUE"
          git switch --quiet --create "$branch"
          git apply --index "$result/change.patch"
          # Once pushed, a workflow or an action there could run with secrets before anyone has read it.
          if ! git diff --cached --quiet -- .github; then
            echo "::error::The change edits .github/, so it is not pushed. It is in the artifact, as change.patch."
            exit 1
          fi
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' commit --quiet --message "$title"
          git push --quiet origin "$branch"
          printf '\nCloses #%s.\n' "$ISSUE" >> "$result/description.md"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "$title" --body-file "$result/description.md"
