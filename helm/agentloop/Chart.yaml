apiVersion: v2
name: agentloop
description: Runs AI agents through Learn, Plan, Execute, Verify and Compress, for many teams
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
