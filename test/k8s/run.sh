#!/usr/bin/env bash
# Runs the tests in this folder against a one-node Kubernetes that lives in namespaces and cgroups of its own.
# Arguments go to the test binary, such as -test.run=Bundled. With `-- COMMAND...`, that runs beside the cluster instead.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $(id -u) = 0 ]] || { echo "The test cluster needs root on Linux." >&2; exit 2; }
[[ -d /sys/fs/cgroup/memory ]] || { echo "The test cluster needs cgroup v1, mounted under /sys/fs/cgroup." >&2; exit 2; }

export CACHE=$PWD/.k8s PATH=$PATH:/usr/sbin:/sbin
bash test/k8s/prepare.sh
if [[ ${1:-} = -- ]]; then shift; else set -- k8s.test -test.v -test.timeout=30m "$@"; fi

# One child of our own cgroup in each hierarchy.
cgroups=()
while IFS=: read -r _ controllers path; do
	hierarchy=${controllers#name=}
	cgroups+=("/sys/fs/cgroup/${hierarchy:-unified}${path%/}/agentloop-k8s-$$")
done </proc/self/cgroup

host_settings() { grep . /proc/sys/{vm/{overcommit_memory,panic_on_oom},kernel/{panic,panic_on_oops,keys/root_max*}}; }
settings=$(host_settings)
state=$(mktemp -d "$CACHE/state.XXXXXX")
rm -rf "$CACHE/logs" && mkdir "$CACHE/logs"

clean_up() {
	status=$?
	# The cluster's first process dies with unshare, and takes every other with it.
	[[ -z ${cluster:-} ]] || { kill -KILL "$cluster" && wait "$cluster"; } 2>/dev/null || true
	for cgroup in "${cgroups[@]}"; do
		for _ in {1..100}; do
			[[ -d $cgroup ]] || break
			find "$cgroup" -depth -type d -delete 2>/dev/null || sleep 0.2
		done
		[[ ! -d $cgroup ]] || { echo "Could not remove $cgroup." >&2; status=1; }
	done
	rm -rf "$state"
	diff <(echo "$settings") <(host_settings) || { echo "The host's settings changed." >&2; status=1; }
	((status == 0)) || echo "The cluster's logs are in $CACHE/logs." >&2
	exit "$status"
}
trap clean_up EXIT

(
	for cgroup in "${cgroups[@]}"; do
		mkdir "$cgroup"
		for inherited in cpuset.cpus cpuset.mems; do
			[[ ! -e $cgroup/$inherited ]] || cat "$cgroup/../$inherited" >"$cgroup/$inherited"
		done
		echo "$BASHPID" >"$cgroup/cgroup.procs"
	done
	exec env -i CACHE="$CACHE" STATE="$state" CGROUPS="${cgroups[*]}" HOME="$state" \
		PATH="$CACHE/bin:$CACHE/conda/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
		unshare --net --mount --pid --uts --ipc --cgroup --kill-child --mount-proc bash test/k8s/cluster.sh "$@"
) &
cluster=$!
wait "$cluster" && result=0 || result=$?
cluster=
exit "$result"
