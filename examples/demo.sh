#!/bin/sh
# Fixes one bug twice in a scratch copy of the example shop, to show a loop
# learning from a refused patch. Needs agentloop and repair-agent on PATH.
set -eu

report='An order of exactly $50 is charged for shipping: `Total(5000)` returns 5500, want 5000.'

heading() { printf '\n=== %s\n\n' "$1"; }

fail() {
	printf 'demo: %s\n' "$1" >&2
	exit 1
}

# metric prints a number from the metrics of the latest loop.
metric() { sed -n "s/.*\"$1\": *\([0-9][0-9]*\).*/\1/p" etapas.json; }

expect_cycles() {
	[ "$(metric total_cycles)" = "$1" ] || fail "expected $1 cycle(s), but etapas.json says $(metric total_cycles)"
}

for program in go git agentloop repair-agent; do
	command -v "$program" >/dev/null || fail "$program is not on PATH; run this with make demo"
done

scratch=$(mktemp -d "${TMPDIR:-/tmp}/agentloop-demo.XXXXXX")
trap 'printf "\nLook around in %s\n" "$scratch"' EXIT
cp -R "$(dirname "$0")/shop/." "$scratch"
cd "$scratch"
git init --quiet
git add .
git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false commit --quiet --no-verify -m 'Open the shop'

heading 'A small shop whose tests pass, and a bug that they miss'
go test ./...
cat <<EOF

$report

The agent is no language model. It is a small Go program, examples/repair-agent,
that tries one-token edits until its new test passes, and skips those that a case
records as refused. The loop, the gates and the memory are the real ones.
EOF

heading 'Run 1, with an empty memory: agentloop run bugfix "..."'
agentloop run bugfix "$report"
expect_cycles 2
set -- .loop-memory/negative-cases/*.md
lesson=$1
grep -q 'red_green: the change breaks' "$lesson" || fail 'no case records a patch refused for breaking a test'
git diff --quiet || fail 'run 1 changed the code without --apply'

heading 'The lesson'
cat <<EOF
The first patch passed the new test but broke another, so red_green refused it.
The refusal became a case. Cycle 2 read it, skipped that edit and passed.

$lesson:

EOF
sed 's/^/  | /' "$lesson"

heading 'Run 2, on the same unfixed code, with memory: agentloop run bugfix "..." --apply'
agentloop run bugfix "$report" --apply
expect_cycles 1
grep -qF "refused in negative-cases/${lesson##*/}" etapas.json || fail 'run 2 skipped no edit because of the lesson'
if git diff --quiet; then fail 'run 2 applied no fix'; fi

heading 'The fixed shop: go test ./...'
go test ./...
cat <<EOF

Run 1 needed two cycles and run 2 needed one. The code, the report and the agent
were the same; what made the difference is in .loop-memory.
EOF
