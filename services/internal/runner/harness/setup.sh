# Sourced before a test command, at the workspace's root. With
# AGENTLOOP_ADAPT set, it makes the runners that the command may reach, through
# make, npm or a script, write their results to $AGENTLOOP_REPORTS.

export AGENTLOOP_HARNESS="$PWD/.agentloop/harness"
export AGENTLOOP_REPORTS="$PWD/.agentloop/reports"
mkdir -p "$AGENTLOOP_REPORTS" "$AGENTLOOP_HARNESS/bin"
{ pwd -P; pwd; } >"$AGENTLOOP_REPORTS/root"

# A cached result would make a rerun agree with the run before it.
if command -v go >/dev/null; then
	GOFLAGS="$(GOTOOLCHAIN=local go env GOFLAGS 2>/dev/null) -count=1"
	export GOFLAGS
fi
export PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} --continue-on-collection-errors --maxfail=0"
# One package's failure would keep pnpm from testing the next.
[ ! -e pnpm-workspace.yaml ] || export npm_config_bail=false pnpm_config_bail=false

if [ -n "${AGENTLOOP_ADAPT-}" ]; then
	unset AGENTLOOP_ADAPT AGENTLOOP_REPORTING
	chmod +x "$AGENTLOOP_HARNESS/shim.sh"
	for agentloop_program in go cargo node pytest python python3; do
		if command -v "$agentloop_program" >/dev/null; then
			ln -sf ../shim.sh "$AGENTLOOP_HARNESS/bin/$agentloop_program"
		fi
	done
	export PATH="$AGENTLOOP_HARNESS/bin:$PATH"
	export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$AGENTLOOP_HARNESS"
	export NODE_OPTIONS="${NODE_OPTIONS-} --require \"$AGENTLOOP_HARNESS/preload.cjs\""
	# For a pytest that does not load the plugin.
	PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=\$AGENTLOOP_REPORTS/pytest.xml"
fi
