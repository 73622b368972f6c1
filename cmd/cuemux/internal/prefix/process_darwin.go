package prefix

import "net"

// macOS has no namespaces. Claude's sandbox is known there by its variable alone.

func sharesOurConfinement(*net.UnixConn) bool { return true }

func seesClaude(int) bool { return true }

// fileLimit returns 0: the runner already gives its commands the highest limit.
func fileLimit() uint64 { return 0 }
