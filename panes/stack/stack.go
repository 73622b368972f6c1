// Package stack gives a goroutine its stack before the work that a reply waits for.
//
// A goroutine starts with a few kilobytes. Left to itself the runtime copies an ever
// deeper stack several times, which was a tenth of what cuemux adds to a short command.
package stack

import "runtime"

// Grow makes room for the deepest of cuemux's usual calls, in one step.
func Grow() { reserve(false) }

// reserve has a large frame. It is never touched, so it takes no memory until it is used.
//
//go:noinline
func reserve(touch bool) {
	if touch {
		var frame [24 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
