package runner

import "os"

// source is where output comes from: the terminal or a pipe.
type source struct {
	file *os.File
	// readiness becomes readable when file does, unless it is muted.
	readiness *os.File
	mute      func(bool)
}

// plainSource is polled directly, and cannot be muted.
func plainSource(file *os.File) source {
	return source{file: file, readiness: file, mute: func(bool) {}}
}

func (s source) close() {
	s.readiness.Close()
	s.file.Close()
}
