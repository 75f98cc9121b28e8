# A NATS and a Redis that the chart did not install: TLS, passwords, and no NetworkPolicy.
apiVersion: v1
kind: Service
metadata: {name: stores}
spec:
  selector: {app: stores}
  ports: [{name: nats, port: 4222}, {name: redis, port: 6379}]
---
apiVersion: v1
kind: Pod
metadata: {name: stores, labels: {app: stores}}
spec:
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: nats
      image: localhost:5000/nats:test
      args: [--jetstream, --store_dir=/data, --user=$(username), --pass=$(password),
        --tlsverify, --tlscert=/tls/tls.crt, --tlskey=/tls/tls.key, --tlscacert=/tls/ca.crt]
      envFrom: &login [{secretRef: {name: login}}]
      volumeMounts: &mounts [{name: tls, mountPath: /tls}, {name: data, mountPath: /data}]
      securityContext: &restricted {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    - name: redis
      image: localhost:5000/redis:test
      command: [redis-server, --save, "", --requirepass, $(password), --port, "0", --tls-port, "6379",
        --tls-cert-file, /tls/tls.crt, --tls-key-file, /tls/tls.key, --tls-auth-clients, "no"]
      envFrom: *login
      volumeMounts: *mounts
      securityContext: *restricted
  volumes: [{name: tls, secret: {secretName: stores}}, {name: data, emptyDir: {}}]
