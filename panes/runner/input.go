package runner

import (
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/prompts"
)

const (
	// sendTime is how long a send waits for the command to take its input.
	sendTime = time.Second
	// maxQueued bounds the input that a command has not taken.
	maxQueued = 16 << 20

	interrupt, endOfFile, suspend, quit = "\x03", "\x04", "\x1a", "\x1c"
	// lineEnds are the keys after which a prompt is over.
	lineEnds = "\r\n" + interrupt + endOfFile
)

// input is the two ways into a command. Its methods, and the task's below, need
// the task's mu held, unless they say otherwise.
type input struct {
	terminal, pipe feed
	// pipeInode is 0 when stdin is no pipe, or has been closed.
	pipeInode uint64
	// column is the length of the unfinished line in the terminal.
	column int
	secret secret

	// draft is a person's unfinished line for the pipe.
	draft     []byte
	takenOver bool
}

func (in *input) openPipe(pipe *os.File, theirEnd int, spec Spec) {
	in.pipe.file = pipe
	if spec.Stdin == FromInput {
		in.pipe.write(spec.Input)
		in.pipe.closeFile()
		return
	}
	var stat unix.Stat_t
	_ = unix.Fstat(theirEnd, &stat)
	in.pipeInode = max(1, stat.Ino)
}

func (in *input) close() {
	in.terminal.stop()
	if in.pipe.stop(); in.pipe.file != nil {
		in.pipe.file.Close()
	}
}

func (t *task) stdinOpen() bool {
	return t.live && (t.input.pipeInode != 0 || t.spec.Stdin == FromTerminal)
}

// send types an agent's input. It takes mu itself.
func (t *task) send(in Input) (queued bool, err error) {
	if len(in.Text) > 0 && !in.Piped {
		t.awaitRepeat()
	}
	unlock := t.lockForInput()
	written, err := t.route(in)
	unlock()
	if written == nil {
		return false, err
	}
	timeout := time.After(sendTime)
	if in.Piped {
		timeout = nil
	}
	select {
	case <-written:
		return false, nil
	case <-timeout:
		return true, nil
	}
}

// route sends input to whichever of stdin and the terminal the command reads.
// It needs lockForInput.
func (t *task) route(in Input) (written <-chan struct{}, err error) {
	var finding probe.Finding
	if !in.Piped {
		finding = t.runProbe()
	}
	if t.approval.pending() {
		return nil, errAwaitsApproval
	}
	if !t.live || t.watch.timer == nil {
		return nil, errors.New("the task has ended")
	}
	if t.input.pipe.backlog()+t.input.terminal.backlog()+len(in.Text) > maxQueued {
		return nil, errors.New("the command has left 16 MB of input unread; wait until it reads")
	}
	display := t.cleaner.Display()
	var keys []string
	for _, name := range in.Keys {
		key, err := prompts.Key(name, display.AppCursor)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	toPipe := t.input.pipeInode != 0 && finding.Reads != probe.Terminal
	text := string(in.Text)
	reads := finding.Activity >= prompts.Listening || finding.Waiting != prompts.Working || finding.Secret
	if !t.stdinOpen() && (text != "" || in.Enter || in.EOF) && !reads {
		return nil, errors.New("its stdin is closed, and it is not reading its terminal; nothing was sent")
	}
	defer t.noteAnswer()
	t.sizing.personEdits = false
	t.fitTerminal()
	if in.Enter {
		text += "\n"
	}
	if finding.Raw || strings.ContainsAny(text+strings.Join(keys, ""), lineEnds) {
		t.probe().Answered(display)
	}
	if !toPipe {
		return t.typeLines(text, keys, in, finding), nil
	}
	if finding.Secret {
		t.input.secret.typedAt = time.Now()
	} else if !in.Piped {
		t.say(echoed(text))
	}
	written = t.input.pipe.write([]byte(text))
	for _, key := range keys {
		written = t.keyToPipe(key)
	}
	if in.EOF {
		written = t.keyToPipe(endOfFile)
	}
	return written, nil
}

// keyToPipe does for a pipe what a terminal does with a key.
func (t *task) keyToPipe(key string) <-chan struct{} {
	switch key {
	case interrupt, quit, suspend:
		return t.toTerminal(key, probe.Finding{})
	case endOfFile:
		t.input.pipeInode = 0
		t.watch.probe = nil // The next is made without the pipe.
		t.changes.event()
		return t.input.pipe.closeFile()
	case "\r":
		key = "\n"
	}
	return t.input.pipe.write([]byte(key))
}

// typeLines types text, keys and end of file into the terminal.
func (t *task) typeLines(text string, keys []string, in Input, finding probe.Finding) <-chan struct{} {
	if !in.Piped && t.terminal.modes().Iflag&unix.ICRNL == 0 {
		// The program reads keys, and the key for a new line is Return.
		text = strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(text)
	}
	written := t.toTerminal(text, finding)
	for _, key := range keys {
		written = t.toTerminal(key, finding)
	}
	if in.EOF && t.input.column > 0 { // the first only hands over the line
		t.toTerminal(endOfFile, finding)
	}
	if in.EOF {
		written = t.toTerminal(endOfFile, finding)
	}
	return written
}

// toTerminal types bytes. In line mode the terminal drops what does not fit its
// line, so a long one is handed over in pieces, each ended by the EOF character.
func (t *task) toTerminal(text string, finding probe.Finding) <-chan struct{} {
	in, modes := &t.input, t.terminal.modes()
	if modes.Lflag&unix.ISIG != 0 && (text == interrupt || text == quit) {
		return t.pressSignalKey(text)
	}
	t.jobs.suspended = t.jobs.suspended || strings.Contains(text, suspend)
	t.pumps[0].echoDue.Store(true)
	if finding.Secret {
		t.hideEcho(text, modes)
	}
	if modes.Lflag&unix.ICANON == 0 {
		in.column = 0
		return in.terminal.write([]byte(text))
	}
	typed := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if strings.IndexByte(lineEnds, b) >= 0 {
			in.column = 0
		} else if in.column++; in.column > maxLine() {
			typed, in.column = append(typed, modes.Cc[unix.VEOF]), 1
		}
		typed = append(typed, b)
	}
	return in.terminal.write(typed)
}

// maxLine is how much of one line a terminal in line mode takes without loss.
func maxLine() int {
	if proc.Reduced() {
		return 1000
	}
	return 4000
}

// pressSignalKey puts Ctrl-C or Ctrl-\ ahead of unread input. The terminal would
// discard that input too, but never comes to the key while its buffer is full.
func (t *task) pressSignalKey(key string) <-chan struct{} {
	t.input.column = 0
	if key == interrupt {
		t.interruptLender()
	}
	if !probe.Readable(t.terminal.slaveFd) {
		return t.input.terminal.write([]byte(key))
	}
	t.input.terminal.discard()
	return t.input.terminal.writeAfter(func() { discardInput(t.terminal.slaveFd) }, []byte(key))
}

// echoed is how viewers see what went into the pipe. It is no output, so it is
// not logged.
func echoed(text string) string {
	const most = 1000
	var shown strings.Builder
	for _, r := range text[:min(len(text), most)] {
		if r == '\n' {
			shown.WriteString("\r\n")
		} else if r >= ' ' && (r < 0x7f || r >= 0xa0) {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
