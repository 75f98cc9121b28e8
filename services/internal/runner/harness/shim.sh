#!/bin/sh
# Stands in on PATH for go, cargo, node, pytest and python, and adds the flags
# that no variable can: GOFLAGS=-json, for one, would also change `go list`.

program=${0##*/}
shims=${0%/*}
harness=${shims%/*}
reports=${harness%/*}/reports
shimmed_path=$PATH
rest=$PATH:
PATH=
while [ -n "$rest" ]; do
	[ "${rest%%:*}" = "$shims" ] || PATH=${PATH:+$PATH:}${rest%%:*}
	rest=${rest#*:}
done

# record runs a command, copies its output to a report and keeps its status.
record() {
	{ "$@"; echo $? >"$harness/status-$$"; } | tee -a "$reports/$program-$$"
	exit "$(cat "$harness/status-$$")"
}

both_streams() { "$@" 2>&1; }

case $program in
go)
	[ "${1-}" != -C ] || { cd "$2" && shift 2; } || exit
	[ "${1-}" = test ] || exec go "$@"
	shift
	[ "${1-}" != -C ] || { cd "$2" && shift 2; } || exit
	for arg; do
		shift
		case $arg in -failfast | --failfast) ;; *) set -- "$@" "$arg" ;; esac
	done
	record go test -json -count=1 "$@"
	;;
cargo)
	found=
	for arg; do
		shift
		case $found$arg in
		test | t) found=yes: && set -- "$@" test --no-fail-fast ;;
		yes:--no-fail-fast | yes:-q | yes:--quiet | -q | --quiet | yes:--nocapture | yes:--no-capture) ;;
		yes:* | [+-]*) set -- "$@" "$arg" ;;
		*) found=${found:-no:} && set -- "$@" "$arg" ;;
		esac
	done
	[ "$found" = yes: ] || exec cargo "$@"
	# On one thread libtest names a test before running it, so a hang or an abort has a name.
	export RUST_TEST_THREADS="${RUST_TEST_THREADS:-1}" RUST_BACKTRACE=0 CARGO_TERM_QUIET=false
	record both_streams cargo "$@"
	;;
node)
	# npm is itself a node program and its scripts need the shims, so they go back on PATH.
	[ -n "${AGENTLOOP_NODE-}" ] || AGENTLOOP_NODE=$(node -p process.execPath) || exit
	export AGENTLOOP_NODE PATH="$shimmed_path"
	case ${NODE_OPTIONS-} in
	*preload.cjs*) ;;
	*) export NODE_OPTIONS="${NODE_OPTIONS-} --require \"$harness/preload.cjs\"" ;;
	esac
	case "${AGENTLOOP_REPORTING-}: $* " in
	:*" --test "*)
		# Reporters and destinations pair up in order.
		case "$NODE_OPTIONS $*" in
		*--test-reporter-destination*) ;;
		*--test-reporter*) set -- --test-reporter-destination=stdout "$@" ;;
		*) set -- --test-reporter=spec --test-reporter-destination=stdout "$@" ;;
		esac
		set -- --test-reporter="$harness/node-reporter.cjs" --test-reporter-destination=stderr "$@"
		export AGENTLOOP_REPORTING=yes
		;;
	esac
	exec "$AGENTLOOP_NODE" "$@"
	;;
*)
	# `PYTHONPATH=src pytest` has dropped the plugin's folder.
	case :${PYTHONPATH-}: in
	*:"$harness":*) ;;
	*) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$harness" ;;
	esac
	exec "$program" "$@"
	;;
esac
