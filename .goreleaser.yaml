# `make dist` builds these into dist/. Nothing is published.
version: 2
project_name: cuemux

before:
  hooks:
    # The builds that cuemux copies to Linux hosts. They must have the same version.
    - make host-binaries OWN=none VERSION={{ .Version }}

builds:
  - main: ./cmd/cuemux
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README*
      - docs/*
      - src: bin/cuemux-linux-*
        strip_parent: true

nfpms:
  - formats: [deb]
    maintainer: The cuemux authors
    description: A terminal that a coding agent can trust and a person can watch
    license: MIT
    section: devel
    recommends: [tmux, zsh]
    suggests: [openssh-client]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/cuemux/copyright
      - src: 'bin/cuemux-linux-{{ if eq .Arch "amd64" }}arm64{{ else }}amd64{{ end }}'
        dst: /usr/lib/cuemux/

checksum:
  name_template: checksums.txt

snapshot:
  # make sets it: without a git remote, GoReleaser knows neither tag nor commit.
  version_template: '{{ envOrDefault "VERSION" .Version }}'

release:
  disable: true
