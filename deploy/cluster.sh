#!/usr/bin/env bash
# Runs a whole cluster on loopback until Ctrl-C: three NATS nodes, Redis if it is
# installed, each service and two workers, every one a process. `make cluster` calls it.
set -euo pipefail
port=${PORT:-7420}
dir=${DIR:-$PWD/.cluster}
mkdir -p "$dir/logs" "$dir/workers"
dir=$(cd "$dir" && pwd)
# A token or a server meant for another cluster must not reach this one.
unset AGENTLOOP_SERVER AGENTLOOP_CONFIG AGENTLOOP_TOKEN AGENTLOOP_TOKEN_FILE AGENTLOOP_CA

refuse() { echo "$1" >&2; exit 2; }
# A second NATS would open the first one's files, and these services would join another cluster's NATS.
if [[ -e $dir/pid ]] && kill -0 "$(<"$dir/pid")" 2>/dev/null; then
  refuse "Process $(<"$dir/pid") already runs a cluster in $dir. Stop it, or set DIR and PORT. If it is no cluster, delete $dir/pid."
fi
[[ $port =~ ^[1-9][0-9]{0,4}$ ]] && ((port + 16 < 65536)) || refuse "PORT is $port; give a number from 1 to 65519."
for n in {0..5} {10..16}; do
  if (: <"/dev/tcp/127.0.0.1/$((port + n))") 2>/dev/null; then
    refuse "Port $((port + n)) is taken. Set PORT to one that is free, with the next 16."
  fi
done
echo $$ >"$dir/pid"
rm -f "$dir"/logs/*.log

pids=() names=()
start() {
  local name=$1
  shift
  # Out of the terminal's process group, so that Ctrl-C leaves the order of stopping to us.
  set -m
  (cd "$dir/workers" && exec "$@") </dev/null >"$dir/logs/$name.log" 2>&1 &
  set +m
  pids+=($!) names+=("$name")
}
stop() {
  trap '' INT TERM
  for ((i = ${#pids[@]} - 1; i >= 0; i--)); do
    kill "${pids[i]}" 2>/dev/null || true
    wait "${pids[i]}" 2>/dev/null || true
  done
  rm -f "$dir/pid"
}
trap stop EXIT
trap 'exit 0' INT TERM

await() {
  until grep -qs "$2" "$dir/logs/$1.log"; do
    for i in "${!pids[@]}"; do
      if ! kill -0 "${pids[i]}" 2>/dev/null; then
        echo "${names[i]} has stopped:" >&2
        tail -n 3 "$dir/logs/${names[i]}.log" >&2
        exit 1
      fi
    done
    sleep 0.2
  done
}

at() { echo "127.0.0.1:$((port + $1))"; }
for n in 0 1 2; do
  cat >"$dir/nats-$n.conf" <<CONF
server_name: n$n
listen: $(at $((10 + n)))
jetstream {store_dir: "$dir/nats-$n", sync_interval: always}
cluster {name: local, listen: $(at $((13 + n))), routes: [nats://$(at 13), nats://$(at 14), nats://$(at 15)]}
CONF
  start "nats-$n" nats-server -c "$dir/nats-$n.conf"
done
shared=(--no-auth --nats "nats://$(at 10),nats://$(at 11),nats://$(at 12)" --memory-addr "$(at 1)" --dispatcher-addr "$(at 2)")
if command -v redis-server >/dev/null; then
  start redis redis-server --bind 127.0.0.1 --port $((port + 16)) --save ''
  shared+=(--redis "redis://$(at 16)")
else
  echo "No redis-server is installed, so limits are counted per process." >&2
fi

services=(gateway memory dispatcher planner verifier compressor)
for n in "${!services[@]}"; do
  start "${services[n]}" agentloop serve "${services[n]}" --listen "$(at "$n")" "${shared[@]}"
done
for name in "${services[@]}"; do await "$name" serving; done
for name in worker-1 worker-2; do
  start "$name" agentloop worker --server "$(at 0)" --drain 1s
  await "$name" working
done

echo "The cluster is up, with its data and logs in $dir. Ctrl-C stops it. To use it:"
echo "  export AGENTLOOP_SERVER=$(at 0)"
# Killing one of its processes is a fair experiment, so the others go on.
wait
