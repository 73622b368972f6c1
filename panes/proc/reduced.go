package proc

import (
	"os"
	"runtime"
	"sync"
)

// Reduced reports whether the system has only macOS's evidence and habits. On
// Linux, CUEMUX_EVIDENCE=reduced imitates them, so that they stay tested.
func Reduced() bool { return reduced() }

var reduced = sync.OnceValue(func() bool {
	return runtime.GOOS == "darwin" || os.Getenv("CUEMUX_EVIDENCE") == "reduced"
})
