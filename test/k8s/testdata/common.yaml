image: {repository: localhost:5000/agentloop, tag: test}
gateway: {serviceType: NodePort}
# The node may have only two cores.
services: {resources: {requests: {cpu: 10m}}}
worker: {resources: {requests: {cpu: 10m}}}
nats: {image: localhost:5000/nats:test, resources: {requests: {cpu: 10m}}}
redis: {image: localhost:5000/redis:test}
overrides:
  Service/gateway: {spec: {ports: [{name: https, nodePort: 30420}]}}
