#!/usr/bin/env bash
# Fetches and builds into $CACHE all that the test cluster needs, since the cluster has no network.
set -euo pipefail
export GOWORK=off CGO_ENABLED=0 GOBIN=$CACHE/bin
mkdir -p "$CACHE"/{bin,crds,layers}

missing=()
for program in containerd runc iptables ipset conntrack ip openssl mmdebstrap catatonit /usr/lib/cni/ptp micromamba; do
	command -v "$program" >/dev/null || missing+=("$program")
done
if ((${#missing[@]})); then
	echo "Missing: ${missing[*]}. Install micromamba, and from Debian:" >&2
	echo "  containerd runc containernetworking-plugins iptables ipset conntrack iproute2 openssl mmdebstrap catatonit" >&2
	exit 2
fi

[[ -e $CACHE/conda/bin/kubelet ]] || micromamba create -qy -p "$CACHE/conda" -c conda-forge \
	kubernetes-{server,node,client}=1.34 kubernetes-helm etcd coredns crane
[[ -e $GOBIN/nats-server ]] || go install "github.com/nats-io/nats-server/v2@$(go list -m -f '{{.Version}}' github.com/nats-io/nats-server/v2)"
[[ -e $GOBIN/kube-router ]] || go install github.com/cloudnativelabs/kube-router/v2/cmd/kube-router@v2.1.0

crd() { # MODULE@VERSION FILE
	[[ -e $CACHE/crds/${2##*/} ]] && return
	(cd / && go mod download "$1")
	install -m 644 "$(go env GOMODCACHE)/$1/$2" "$CACHE/crds/"
}
crd github.com/kedacore/keda/v2@v2.20.2 config/crd/bases/keda.sh_scaledobjects.yaml
crd github.com/prometheus-operator/prometheus-operator@v0.92.1 example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml

# The worker's base is the Debian release that the Dockerfile names, after the Dockerfile's own RUN lines.
stage=$(sed -n '/ AS worker$/,/^$/p' deploy/Dockerfile)
if [[ $stage != "$(cat "$CACHE/layers/worker.stage" 2>/dev/null)" ]]; then
	suite=$(sed -n 's/^FROM debian:\([a-z]*\).*/\1/p' <<<"$stage")
	# shellcheck disable=SC2016 # for the hooks' shell
	STEPS=$(sed -n 's/^RUN //p' <<<"$stage") mmdebstrap --quiet --variant=minbase \
		--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
		--customize-hook='chroot "$1" sh -ec "$STEPS" >/dev/null' "$suite" "$CACHE/layers/worker.tar"
	echo "$stage" >"$CACHE/layers/worker.stage"
fi
[[ -e $CACHE/layers/redis.tar ]] || mmdebstrap --quiet --variant=extract --include=redis-server,base-files trixie "$CACHE/layers/redis.tar"

go build -o "$GOBIN/" ./services/agentloop
go test -c -tags k8s -o "$GOBIN/k8s.test" ./test/k8s
