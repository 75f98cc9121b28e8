image: {repository: registry.example.com/agentloop, tag: "1.0"}
