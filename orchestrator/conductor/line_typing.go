package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/editor"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/agents"
	"cuemux/prompts/kinds"
)

// commandLine is the prompt of a shell or REPL, as the REPL tools recognise it.
type commandLine struct {
	prompt kinds.Prompt
	sight  kinds.Sight
	// certain says that the kernel tells whether the program is busy.
	certain bool
}

// draft returns what is typed at a REPL's prompt. A program of no known kind may
// show a placeholder behind its cursor.
func (l commandLine) draft() string {
	if l.prompt.State != kinds.Draft || l.prompt.Kind.Shell() && !l.prompt.Relayed {
		return ""
	}
	typed := strings.TrimPrefix(l.sight.Line, l.prompt.Text)
	if !l.prompt.Kind.Generic() {
		typed += l.sight.Rest
	}
	return strings.TrimSpace(typed)
}

// draftInKnownREPL goes by the screen and the program's name alone, since irb is
// busy and out of raw mode for a moment after each key, and ten times a second.
func (o observation) draftInKnownREPL() string {
	if o.snapshot.Fullscreen || !o.kinds.RunsREPL(o.foreground) {
		return ""
	}
	sight := kinds.Sight{Screen: o.snapshot.Screen, Programs: o.foreground, Activity: prompts.Untold, Raw: true, Editing: true}
	prompt := o.kinds.Recognise(sight, nil)
	if prompt.State != kinds.Draft || prompt.Kind.Generic() {
		return ""
	}
	return commandLine{prompt: prompt, sight: sight}.draft()
}

// mayBeRedrawing reports whether a known REPL's prompt may be out of sight only for a
// moment. One that has been busy for longer than a redraw takes is running a command.
func (o observation) mayBeRedrawing(waited time.Duration) bool {
	const longestRedraw = 1500 * time.Millisecond
	if o.Dialog != "" || o.Draft != "" || !o.kinds.RunsREPL(o.foreground) {
		return false
	}
	cursorBeforePrompt := o.snapshot.Line == "" && o.snapshot.Rest != ""
	return cursorBeforePrompt || waited < longestRedraw && o.snapshot.Activity() == prompts.Busy
}

// probeLine recognises the prompt with the kernel's evidence.
func (o observation) probeLine() commandLine {
	if o.profile != nil || o.Dialog != "" || o.snapshot.Fullscreen && o.runtime != api.RuntimeSSH && o.runtime != api.RuntimeShell {
		return commandLine{}
	}
	kernel := o.snapshot.Probe()
	defer kernel.Close()
	sight, finding := kernel.Sight(o.snapshot.Screen, prompts.Display{Line: o.snapshot.Line}, time.Minute)
	return commandLine{o.kinds.Recognise(sight, nil), sight, finding.Certain}
}

// editor returns the tab's line editor.
func (d *delivery) editor() editor.Terminal {
	const linesAbove = 60
	o := d.before
	return editor.Terminal{
		Write: func(ctx context.Context, keys string) error { return d.keyboard.Write(ctx, keys, terminal.Typed) },
		Read: func(ctx context.Context) (kinds.Screen, error) {
			now, err := d.tab.Snapshot(ctx, linesAbove)
			return now.Screen, err
		},
		Busy:  func() bool { return o.snapshot.Activity() == prompts.Busy },
		Width: o.snapshot.Width, Height: o.snapshot.Height, Relayed: d.line.prompt.Relayed || !d.line.certain,
	}
}

// hiddenDraft returns typed text that the screen alone does not tell from a prompt.
func (d *delivery) hiddenDraft(ctx context.Context) (string, error) {
	o := d.before
	if draft := d.line.draft(); draft != "" || o.Draft != "" {
		return draft, nil
	}
	mayHideText := d.line.prompt.State == kinds.Doubtful || o.runtime == api.RuntimeShell && o.State == agents.Idle && agents.MayHideDraft(o.cursorLine())
	if !mayHideText || !o.modes.Raw || o.snapshot.Cursor == nil {
		return "", nil
	}
	if holdsText, err := d.editor().HoldsText(ctx, o.snapshot.Screen); err != nil || !holdsText {
		return "", err
	}
	return o.cursorLine(), nil
}

// lineTypist types at the empty line of a line editor, and confirms that the line
// holds exactly the text, whatever the editor's mode and plugins.
type lineTypist struct{ echoTypist }

func (t lineTypist) enter(ctx context.Context, text string) error {
	typings := t.line.prompt.Typings(text, t.line.sight)
	if len(typings) == 0 {
		return t.echoTypist.enter(ctx, text)
	}
	t.echo = agents.EchoOf(text)
	err := t.editor().Type(ctx, t.before.snapshot.Screen, typings)
	if mismatch, failed := errors.AsType[*editor.Mismatch](err); failed && !mismatch.Left {
		t.inBox = notInBox
	}
	if err != nil {
		return fmt.Errorf("in %s, %w", t.tab.Ref(), err)
	}
	t.echoed, t.inBox = true, isInBox
	t.now, err = t.observe(ctx, t.profiles, 0, t.tab)
	return err
}

// atEmptyPrompt reports whether the text will be the whole line of a shell or REPL.
func (d *delivery) atEmptyPrompt() bool {
	state := d.line.prompt.State
	isEmpty := state == kinds.Ready || state == kinds.Continues || state == kinds.Doubtful && !d.Force
	return isEmpty && d.before.Draft == ""
}
