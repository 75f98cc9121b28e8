project: shop

agents:
  default:
    command: [repair-agent] # built from examples/repair-agent, and found on PATH
