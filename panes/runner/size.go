package runner

import "cuemux/panes/tmux"

// largestSide bounds the emulator's memory.
const largestSide = 1000

// sizing decides the size of the task's terminal. Programs such as ps cut their
// output to that size, so a person who only watches must not shrink it.
type sizing struct {
	// viewed is the size of the pane, or of the terminal that last attached.
	viewed Size
	// personEdits is set from a person's keys in a line editor or menu until the
	// agent's next input.
	personEdits bool
}

// wanted returns the terminal's size. drawsForViewer says that the command draws on the viewer's
// own screen, which it must then match.
func (s sizing) wanted(drawsForViewer bool) Size {
	size := Size{min(s.viewed.Columns, largestSide), min(s.viewed.Rows, largestSide)}
	if drawsForViewer || s.personEdits {
		return size
	}
	return Size{max(size.Columns, tmux.Columns), max(size.Rows, tmux.Rows)}
}

// resize takes a viewer's new size.
func (t *task) resize(viewed Size) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if viewed.Columns > 0 && viewed.Rows > 0 {
		t.sizing.viewed = viewed
		t.fitTerminal()
	}
}

// fitTerminal is called after any change to what the size depends on. It needs mu held.
func (t *task) fitTerminal() {
	size := t.sizing.wanted(t.spec.Streamed || t.cleaner.AltScreen())
	if t.live && size != t.screen.size {
		t.screen.resize(size)
		t.cleaner.Resize(size.Columns)
		t.terminal.resize(size)
	}
}
