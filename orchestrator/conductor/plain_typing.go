package conductor

import (
	"context"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// echoLimit is how long a program may take to echo a text that it has read.
const echoLimit = time.Second

const eraseLine = "\x15"

// echoTypist confirms a text by its echo, and Return by any change of the screen.
type echoTypist struct{ *delivery }

func (t echoTypist) enter(ctx context.Context, text string) error {
	t.echo = agents.EchoOf(text)
	how := terminal.PastedIfAsked
	switch o := t.before; {
	case o.profile != nil:
		text = agents.AsMessage(text, t.Force)
	case o.cooked() && o.Task() == nil: // a task's runner splits long lines itself
		if text = inShortLines(text); t.atEmptyPrompt() {
			text = eraseLine + text // keys typed ahead of the prompt wait unseen in the line buffer
		}
	case o.runtime == api.RuntimeShell && slices.Contains([]string{"zsh", "fish"}, o.process.Name):
		how = terminal.Pasted
	}
	if err := t.keyboard.Write(ctx, text, how); err != nil {
		return err
	}
	gap := pasteGap
	if t.before.runtime == api.RuntimeShell || t.before.cooked() {
		gap = 0
	}
	picture, since := t.before.picture(), time.Now()
	_, err := t.await(ctx, echoLimit, func() bool {
		if now := t.now.picture(); now != picture {
			picture, since = now, time.Now()
		}
		t.echoed = picture != t.before.picture() && t.showsEcho()
		return t.echoed && time.Since(since) >= gap
	})
	if t.echoed {
		t.inBox = isInBox
	} else if t.NoSubmit {
		t.doubt = "the tab did not show the text"
	}
	return err
}

// inShortLines hands a long line over in pieces. A terminal in canonical mode
// drops all past 1,024 bytes (macOS) or 4,096; its end-of-file key, after some
// text, passes that text on and adds nothing.
func inShortLines(text string) string {
	const piece = 1000
	var out strings.Builder
	length := 0
	for _, r := range text {
		if length >= piece && r != '\n' {
			out.WriteByte('\x04')
			length = 0
		}
		size, _ := out.WriteRune(r)
		if length += size; r == '\n' {
			length = 0
		}
	}
	return out.String()
}

func (t echoTypist) checkBeforeReturn() error {
	if err := t.checkSameProgram(); err != nil {
		return err
	}
	dialog := t.now.Dialog
	// The echo of the text may itself read like a question.
	isOwnText := strings.Contains(t.Text, dialog) || t.echoed && endsWithLineOf(dialog, t.Text)
	isFirstReturn := t.tier == api.CRLF || t.Escalation == api.Keystroke
	answersOnPurpose := t.Force && t.before.Dialog != "" && isFirstReturn
	if dialog != "" && !isOwnText && !answersOnPurpose {
		return t.errQuestionAppeared()
	}
	return nil
}

// endsWithLineOf is stricter than an echo: a "y" is in every "[y/N]".
func endsWithLineOf(line, text string) bool {
	text = strings.TrimSpace(text)
	last := strings.Fields(text[strings.LastIndexByte(text, '\n')+1:])
	return strings.HasSuffix(strings.Join(strings.Fields(line), " "), strings.Join(last, " "))
}

func (echoTypist) submitKey() string { return "\r" }

func (t echoTypist) awaitTaken(ctx context.Context, ready observation) (taken bool, err error) {
	cooked := ready.cooked()
	changed, err := t.await(ctx, returnLimit, func() bool {
		wasRead := cooked && t.echoed && !t.now.modes.Unread
		return t.now.picture() != ready.picture() || t.now.snapshot.Closed || wasRead
	})
	switch {
	case err != nil:
		return false, err
	case cooked && t.now.modes.Unread:
		t.doubt = "the program is not reading; the text waits in its terminal"
	case !changed && !t.echoed:
		t.doubt = "the tab showed neither the text nor a response"
	case !changed && !cooked && t.now.snapshot.Activity() == prompts.Busy: // another Return would answer what it asks next
		t.doubt = "the program has read Return and is busy, but has shown nothing yet"
	case !changed:
		return cooked, nil
	}
	return true, nil
}
