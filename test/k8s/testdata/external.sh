#!/bin/sh
# Makes the Secrets that external.yaml names. Takes a scratch folder and the Kubernetes namespace.
set -eu
cd "$1"
secret() { kubectl -n "$namespace" create secret generic "$@"; }
namespace=$2

certificate() { # SECRET NAMES
	mkdir "$1"
	new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
	$new -subj "/CN=$1 CA" -keyout "$1.key" -out "$1/ca.crt"
	$new -subj "/CN=$1" -CA "$1/ca.crt" -CAkey "$1.key" -keyout "$1/tls.key" -out "$1/tls.crt" \
		-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth -addext "subjectAltName=$2"
	secret "$1" --from-file "$1"
}
certificate stores DNS:stores
certificate services "DNS:*.$namespace.svc.cluster.local,IP:$NODE"

secret login --from-literal username=platform --from-literal 'password=p@ss:w/rd $1'
secret admin --from-literal "token=$(agentloop token admin --role admin)"
secret workers --from-literal "token=$(agentloop token workers --role worker)"
