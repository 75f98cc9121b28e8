#!/usr/bin/env bash
# The first process in the cluster's namespaces: starts Kubernetes, runs its arguments, and by ending ends it all.
set -euo pipefail
export NODE=10.200.0.1 REGISTRY=localhost:5000 KUBECONFIG=$STATE/kubeconfig
SERVICES=10.201.0.0/24 PODS=10.202.0.0/24
here=$PWD/test/k8s
source "$here/isolate.sh"

start() { "$@" >"$CACHE/logs/$1.log" 2>&1 & }
await() {
	for _ in {1..240}; do "$@" >/dev/null 2>&1 && return; sleep 0.5; done
	"$@"
}

# Every component shares one certificate and one token.
openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=node -addext "subjectAltName=IP:$NODE,DNS:kubernetes.default.svc" \
	-keyout "$STATE/key" -out "$STATE/crt" 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$STATE/tokens"
{
	kubectl config set-cluster test --server "https://$NODE:6443" --certificate-authority "$STATE/crt" --embed-certs
	kubectl config set-credentials test --token "$token"
	kubectl config set-context test --cluster test --user test
	kubectl config use-context test
} >/dev/null

start etcd --data-dir /var/lib/etcd
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address $NODE --advertise-address $NODE \
	--tls-cert-file "$STATE/crt" --tls-private-key-file "$STATE/key" --token-auth-file "$STATE/tokens" \
	--authorization-mode RBAC --service-cluster-ip-range $SERVICES --kubelet-preferred-address-types InternalIP \
	--service-account-issuer https://node --service-account-key-file "$STATE/key" --service-account-signing-key-file "$STATE/key"
start crane registry serve --address $REGISTRY
await crane catalog $REGISTRY
bash "$here/images.sh"

mkdir /run/cni /var/log/pods "$STATE/pods"
mount --bind "$STATE/pods" /var/log/pods
cat >/run/cni/pods.conflist <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "subnet": "$PODS", "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON
cat >/run/Corefile <<CONF
. {
  bind $NODE
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG test
  }
}
CONF
start containerd --config "$here/containerd.toml"
await kubectl get --raw /readyz
start kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
	--service-account-private-key-file "$STATE/key" --root-ca-file "$STATE/crt" --flex-volume-plugin-dir /var/lib/volume-plugins
start kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
start kubelet --kubeconfig "$KUBECONFIG" --config "$here/kubelet.yaml" --node-ip $NODE --cluster-dns $NODE
await kubectl wait --for condition=Ready node/node
start kube-proxy --kubeconfig "$KUBECONFIG" --cluster-cidr $PODS --conntrack-max-per-core 0 --conntrack-min 0 \
	--conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0 --oom-score-adj 0
start coredns -conf /run/Corefile
# This enforces NetworkPolicies, and does nothing else.
start kube-router --kubeconfig "$KUBECONFIG" --hostname-override node --service-cluster-ip-range $SERVICES \
	--run-router=false --run-service-proxy=false --enable-cni=false

kubectl create -f "$CACHE/crds" >/dev/null
for volume in 0 1 2 3; do
	mkdir "$STATE/volume-$volume"
	kubectl create -f - >/dev/null <<YAML
apiVersion: v1
kind: PersistentVolume
metadata: {name: volume-$volume}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  local: {path: "$STATE/volume-$volume"}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
YAML
done
await kubectl get serviceaccount default

# The kubelet deletes a pod's log with the pod. A second name for each file keeps it.
mkdir "$CACHE/logs/pods"
while sleep 2; do cp -rln "$STATE/pods/." "$CACHE/logs/pods" 2>/dev/null || true; done &

# Not exec: the first process must stay to reap orphans.
cd "$here" && "$@"
