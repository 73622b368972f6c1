//go:build linux && !amd64

package probe

// arm64 and later ports lack the old calls; these numbers match none.
const (
	sysSelect = -1 - iota
	sysPoll
	sysEpollWait
)
