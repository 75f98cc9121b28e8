#!/bin/sh
# Writes the Python stubs of the API under the folder given. `make generate` calls it from the repository's root.
set -eu
rm -rf "$1/agentloop/events" "$1/agentloop/service"
mkdir -p "$1"
PATH=$PWD/.tools/python/bin:$PATH
python -m grpc_tools.protoc -I proto --python_out="$1" --pyi_out="$1" proto/agentloop/*/v1/*.proto
# shellcheck disable=SC2046 # the paths have no spaces
python -m grpc_tools.protoc -I proto --grpc_python_out="$1" --mypy_grpc_out=quiet,only_sync:"$1" $(grep -l '^service ' proto/agentloop/*/v1/*.proto)
for package in "$1"/agentloop/*/v1; do touch "$package/__init__.py" "$package/../__init__.py"; done
