version: 2
project_name: agentloop

before:
  hooks:
    - sh deploy/licences.sh .tools/THIRD-PARTY-LICENSES

builds:
  - main: ./services/agentloop
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/agentloop-dev/agentloop/services/internal/telemetry.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README*.md
      - CONTRIBUTING.md
      - docs
      - {src: .tools/THIRD-PARTY-LICENSES, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
