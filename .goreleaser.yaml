# `make dist` builds these into dist/. Nothing is published.
version: 2
project_name: cuemux

builds:
  - main: ./cmd/cuemux
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, docs/*]

nfpms:
  - formats: [deb]
    maintainer: The cuemux authors
    description: A terminal that a coding agent can trust and a person can watch
    license: MIT
    section: devel
    recommends: [tmux, zsh]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/cuemux/copyright

checksum:
  name_template: checksums.txt

snapshot:
  # A tagged commit gets its tag; any other, the last tag and its own hash.
  version_template: '{{ .Version }}{{ if ne .Summary .Tag }}+{{ .ShortCommit }}{{ end }}'

release:
  disable: true
