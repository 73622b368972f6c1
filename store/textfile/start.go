package textfile

import (
	"io"
	"os"
	"syscall"
)

// ReadStart returns up to limit bytes of a regular file as they are, or "" if it cannot.
// It never opens a device, and never blocks on a named pipe.
func ReadStart(path string, limit int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	// The path may have been replaced since.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(text)
}
