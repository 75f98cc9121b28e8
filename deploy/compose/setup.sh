#!/bin/sh
# Makes the certificates and tokens on the first start. Takes their folder, and the user that is to own them.
set -eu
cd "$1"
[ ! -e services/ready ] || exit 0
umask 077
mkdir -p services/client worker

issue() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 "$@"; }
issue -subj "/CN=agentloop CA" -keyout ca.key -out services/ca.crt
issue -subj /CN=agentloop -CA services/ca.crt -CAkey ca.key -keyout services/tls.key -out services/tls.crt \
  -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth \
  -addext subjectAltName=DNS:gateway,DNS:memory,DNS:dispatcher,DNS:localhost,IP:127.0.0.1
# The services trust whatever this key signs.
rm ca.key

agentloop token admin --role admin >services/client/token
agentloop token workers --role worker >services/worker.token
cp services/worker.token worker/token
cp services/ca.crt worker/
cp services/ca.crt services/client/
chown -R "$2" services worker
touch services/ready
