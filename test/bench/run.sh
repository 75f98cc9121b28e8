#!/usr/bin/env bash
# Installs the peers under .tools/peers if they are missing, and runs the benchmark. `make bench` calls it.
set -euo pipefail
peers=${PEERS:-$PWD/.tools/peers}
[[ -x $peers/env/bin/temporal ]] || micromamba create -qy -p "$peers/env" -c conda-forge temporalio-cli postgresql
[[ -d $peers/npm/node_modules ]] || npm install --silent --prefix "$peers/npm" @restatedev/restate-server@1.8.1
PATH=$PATH:$peers/env/bin:$(echo "$peers"/npm/node_modules/@restatedev/restate-server-*/bin)

# In a network of their own, the peers can neither call out nor be called.
if unshare --net true 2>/dev/null && command -v ip >/dev/null; then
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh bin/bench "$@"
fi
exec bin/bench "$@"
