package repl

import (
	"context"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/follow"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/kinds"
)

// Line is the command line of a terminal whose keyboard the caller holds. It is how
// a dispatch reaches a shell or a REPL.
type Line struct {
	driver *Driver
	*session
}

// Attach finds the prompt in a snapshot that was taken under the keyboard's lock.
// The caller closes the line, and keeps the keyboard.
func (d *Driver) Attach(ctx context.Context, t terminal.Terminal, keys *terminal.Keyboard, snapshot terminal.Snapshot) (*Line, error) {
	snapshot.Above = snapshot.Above[max(0, len(snapshot.Above)-follow.Context):]
	l := &Line{d, d.newSession(t, snapshot, nil)}
	l.keys, l.started = keys, time.Now()
	if err := l.awaitPrompt(ctx, 0); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close frees the line. A nil line needs none.
func (l *Line) Close() {
	if l != nil {
		l.kernel.Close()
	}
}

// Draft returns what is typed at the prompt. Where the text cannot tell, it asks the
// line editor. sure is false if there is no prompt to judge by.
func (l *Line) Draft(ctx context.Context) (typed string, sure bool, err error) {
	if l.prompt.State == kinds.Doubtful && l.snapshot.Cursor == nil { // The editor's answer could not be seen.
		l.prompt.State = kinds.Ready
	}
	if err := l.settle(ctx); err != nil || l.prompt.State != kinds.Draft {
		return "", l.prompt.State != kinds.Absent, err
	}
	return l.prompt.Typed(l.snapshot.Screen), true, nil
}

// TakesCommand reports whether [Line.Run] may be called: a shell or a known REPL waits
// at an empty prompt, or for the rest of this driver's last text.
func (l *Line) TakesCommand() bool {
	isEmpty := l.prompt.State == kinds.Ready || l.prompt.State == kinds.Continues && l.continuesOurs()
	return isEmpty && (l.prompt.Known() || l.prompt.Kind.Shell() && !l.prompt.Alike)
}

// Message is a text for [Line.Run].
type Message struct {
	Text string
	// Wait is the longest wait for the prompt. Without one, Run returns soon after the last line has gone in.
	Wait time.Duration
	// Strike presses Return as a keyboard would.
	Strike bool
	// BeforeReturn is called once, as the first line is about to go in. It gets all
	// that the terminal will echo, which is nothing on a pipe.
	BeforeReturn func(echo string)
}

// Run is [Driver.Execute] on this line, but leaves the output uncut and does not ask
// a shell for its status. It releases the keyboard's lock while a command runs.
func (l *Line) Run(ctx context.Context, message Message) (Result, error) {
	text, err := kinds.Text(message.Text)
	if err != nil {
		return Result{}, err
	}
	t := &turn{session: l.session, message: &message, check: time.Second, deadline: time.Now().Add(l.driver.config.LimitWait(message.Wait))}
	if message.Wait <= 0 { // Each line but the last must still get its prompt.
		t.deadline = time.Now().Add(l.driver.config.LimitWait(typingTime))
	}
	return l.driver.take(ctx, api.Call{}, t, text, message.Text)
}

// striking is a keyboard whose Return is a keystroke.
type striking struct {
	*terminal.Keyboard
	terminal follow.Terminal
}

func (k striking) Write(ctx context.Context, keys string, how terminal.Pasting) error {
	if !strings.HasSuffix(keys, "\r") && !strings.HasSuffix(keys, "\n") {
		return k.Keyboard.Write(ctx, keys, how)
	}
	if text := keys[:len(keys)-1]; text != "" {
		if err := k.Keyboard.Write(ctx, text, how); err != nil {
			return err
		}
	}
	before, err := k.terminal.Snapshot(ctx, 0)
	if err != nil {
		return err
	}
	// Bringing the window to the front takes time.
	return k.StrikeReturn(ctx, func() error {
		now, err := k.terminal.Snapshot(ctx, 0)
		if err == nil && now.Before() != before.Before() {
			err = errLineMoved
		}
		return err
	})
}
