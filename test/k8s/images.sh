#!/usr/bin/env bash
# Builds the images with no engine, and pushes them to the cluster's registry.
set -euo pipefail
layers=$CACHE/layers

layer() { # NAME FILE=PATH...
	local root=/run/layers/$1 pair
	for pair in "${@:2}"; do install -D "${pair%=*}" "$root/${pair#*=}"; done
	tar -C "$root" -cf "$root.tar" .
	echo "$root.tar"
}

push() { # NAME LAYER[,LAYER] FLAG...
	crane append --oci-empty-base --new_layer "$2" --new_tag "$REGISTRY/$1:test"
	crane mutate --set-platform "linux/$(dpkg --print-architecture)" "${@:3}" "$REGISTRY/$1:test"
} >>"$CACHE/logs/images.log" 2>&1

# The user, folder, variables and entry point are the Dockerfile's.
settings() {
	sed -n "/ AS $1\$/,/^\$/p" deploy/Dockerfile |
		sed -n -e 's/^USER /--user=/p' -e 's/^WORKDIR /--workdir=/p' -e '/^ENV /{s/^ENV//; s/ / --env=/gp}' -e '/^ENTRYPOINT /{s/[][" ]//g; s/^ENTRYPOINT/--entrypoint=/p}'
}

binary=$(layer binary "$CACHE/bin/agentloop=usr/local/bin/agentloop")
roots=$(layer roots /etc/ssl/certs/ca-certificates.crt=etc/ssl/certs/ca-certificates.crt)
# shellcheck disable=SC2046 # a list of flags
{
	push agentloop "$roots,$binary" $(settings services)
	push agentloop-worker "$layers/worker.tar,$binary" $(settings worker)
}
# The next version is the same program, since no other has been released.
for image in agentloop agentloop-worker; do crane tag "$REGISTRY/$image:test" next >>"$CACHE/logs/images.log" 2>&1; done

# Stand-ins for the published images, from the same programs.
push nats "$(layer nats "$CACHE/bin/nats-server=nats-server")" --entrypoint /nats-server
push redis "$layers/redis.tar"
push pause "$(layer pause "$(command -v catatonit)=pause")" --entrypoint /pause,-P --user 65535
