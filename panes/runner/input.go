package runner

import (
	"bytes"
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

	typists typists
	held    held

	// draft is a person's unfinished line for the pipe.
	draft []byte
	// takenOver means that a person has typed, so the view stays on this task. onlyAnswers means
	// that they started typing at a question, so that the takeover ends with the answer.
	takenOver, onlyAnswers bool
	// interrupted means that a person's latest key was Ctrl-C.
	interrupted bool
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
func (t *task) send(in Input) (Receipt, error) {
	if len(in.Text) > 0 && !in.Piped {
		t.awaitRepeat()
	}
	unlock := t.lockForInput()
	written, receipt, err := t.route(in)
	unlock()
	if written == nil {
		return receipt, err
	}
	timeout := time.After(sendTime)
	if in.Piped {
		timeout = nil
	}
	select {
	case <-written:
	case <-timeout:
		receipt.Queued = true
	}
	return receipt, nil
}

// route types as much of the input as belongs to the open prompt. It needs lockForInput.
func (t *task) route(in Input) (written <-chan struct{}, receipt Receipt, err error) {
	var finding probe.Finding
	if !in.Piped {
		finding = t.runProbe()
	}
	if err := t.admit(in, finding); err != nil {
		return nil, receipt, err
	}
	t.input.typists.count(in.From)
	t.sizing.personEdits = false
	t.fitTerminal()
	in, isAny := t.holdBack(in, finding)
	if !isAny {
		return nil, receipt, nil
	}
	if mayTakeOneKey(in, finding) {
		rest, movedOn := t.typeFirstKeys(string(in.Text), finding)
		if movedOn {
			t.noteAnswer()
			return nil, Receipt{Taken: strings.TrimSuffix(string(in.Text), rest)}, nil
		}
		in.Text = []byte(rest)
	}
	return t.deliver(in, finding), receipt, nil
}

// admit says why the input cannot be typed, if so.
func (t *task) admit(in Input, finding probe.Finding) error {
	reads := finding.Activity >= prompts.Listening || finding.Waiting != prompts.Working || finding.Secret
	switch {
	case t.approval.pending():
		return errAwaitsApproval
	case !t.live || t.watch.timer == nil:
		return errors.New("the task has ended")
	case t.input.pipe.backlog()+t.input.terminal.backlog()+len(in.Text) > maxQueued:
		return errors.New("the command has left 16 MB of input unread; wait until it reads")
	case !t.stdinOpen() && (len(in.Text) > 0 || in.Enter || in.EOF) && !reads:
		return errors.New("its stdin is closed, and it is not reading its terminal; nothing was sent")
	}
	for _, name := range in.Keys {
		if _, err := prompts.Key(name, false); err != nil {
			return err
		}
	}
	return t.checkSeen(in)
}

// deliver writes to whichever of stdin and the terminal the command reads. It
// needs lockForInput.
func (t *task) deliver(in Input, finding probe.Finding) (written <-chan struct{}) {
	defer t.noteAnswer()
	display := t.cleaner.Display()
	keys := make([]string, len(in.Keys))
	for i, name := range in.Keys {
		keys[i], _ = prompts.Key(name, display.AppCursor) // admit has checked it.
	}
	text := string(in.Text)
	// A second Return would answer the next question. In an interpreter it closes a block.
	closesBlock := finding.Waiting == prompts.REPL && !t.input.held.atShell
	if in.Enter && (closesBlock || !bytes.HasSuffix(in.Text, []byte("\n"))) {
		text += "\n"
	}
	if finding.Raw || strings.ContainsAny(text+strings.Join(keys, ""), lineEnds) {
		t.probe().Answered(display)
	}
	if t.input.pipeInode == 0 || finding.Reads == probe.Terminal {
		return t.typeLines(text, keys, in, finding)
	}
	if finding.Secret {
		t.masking.notePassword(text)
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
	return written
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
	if !in.Piped {
		text = strings.ReplaceAll(text, "\r\n", "\n") // To a terminal, each ends a line.
	}
	if !in.Piped && t.terminal.modes().Iflag&unix.ICRNL == 0 {
		// The program reads keys, and the key for a new line is Return.
		text = strings.ReplaceAll(text, "\n", "\r")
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
	t.pumps[0].echoesDue.Add(1)
	if finding.Secret {
		t.masking.notePassword(text)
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

// pressSignalKey puts Ctrl-C or Ctrl-\ ahead of unread input. The terminal would discard that
// input too, but never reaches the key while its buffer is full.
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
