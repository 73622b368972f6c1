package main

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release.
var version string

// currentVersion falls back on what go build takes from git: the tag, or else
// the commit's time and hash.
func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
