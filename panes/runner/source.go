package runner

import "os"

// source is where output comes from: the terminal or a pipe.
type source struct {
	file *os.File
	// bell becomes readable when file does, unless it is muted.
	bell *os.File
	mute func(bool)
}

// plainSource is its own bell, which cannot be muted.
func plainSource(file *os.File) source { return source{file: file, bell: file, mute: func(bool) {}} }

func (s source) close() {
	s.bell.Close()
	s.file.Close()
}
