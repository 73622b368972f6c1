package conductor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// echoLimit is how long a program may take to echo a text that it has read.
const echoLimit = time.Second

// echoTypist gives a program the text and Return, and no other key. It confirms the
// text by its echo, and Return by any change of the screen.
type echoTypist struct{ *delivery }

func (t echoTypist) enter(ctx context.Context, text string) error {
	t.echo = agents.EchoOf(text)
	how := terminal.PastedIfAsked
	if o := t.before; o.profile == nil && o.modes.Raw && !t.NoSubmit && (o.Dialog != "" || utf8.RuneCountInString(text) == 1) {
		var err error
		if text, err = t.enterFirstKey(ctx, text); err != nil || text == "" {
			return err
		}
	}
	switch o := t.before; {
	case o.profile != nil:
		text = agents.AsMessage(text, t.Force)
	case o.cooked() && o.Task() == nil: // a task's runner splits long lines itself
		text = inShortLines(text)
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

// enterFirstKey types one character at what may be a one-key prompt, and returns the
// text that is still to be typed. If the program goes on at once, neither that text
// nor Return may follow: they would answer its next question.
func (t echoTypist) enterFirstKey(ctx context.Context, text string) (rest string, err error) {
	_, size := utf8.DecodeRuneInString(text)
	key, before := text[:size], t.before
	if err := t.keyboard.Write(ctx, key, terminal.Typed); err != nil {
		return "", err
	}
	picture, since := before.picture(), time.Now()
	_, err = t.await(ctx, echoLimit, func() bool {
		if now := t.now.picture(); now != picture {
			picture, since = now, time.Now()
		}
		t.wasOneKey = t.now.hasGoneOnFrom(before, key, text)
		return t.wasOneKey || picture != before.picture() && time.Since(since) >= pasteGap
	})
	if t.wasOneKey = t.wasOneKey || t.now.snapshot.Activity() == prompts.Busy && !t.now.modes.Unread; !t.wasOneKey {
		t.echoed = picture != before.picture()
		return text[size:], err
	}
	if text != key {
		t.doubt = fmt.Sprintf("the question took %q as its whole answer, so the rest of the text was not typed", key)
	}
	return "", err
}

// hasGoneOnFrom reports whether a program has taken the first key of an answer as the whole answer.
func (o observation) hasGoneOnFrom(before observation, key, answer string) bool {
	return o.snapshot.Ended || !o.modes.Raw || o.process.PID != before.process.PID || prompts.Reaction{
		Answer: answer, Typed: key, Before: before.cursorLine(), After: o.cursorLine(),
		NewLines: o.snapshot.Before() != before.snapshot.Before() || o.CountsHistory() && o.snapshot.Cursor.Row > before.snapshot.Cursor.Row,
	}.MovedOn()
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

// endsWithLineOf reports whether a line ends with the text's last line. Containing it would not do,
// since a "y" is in every "[y/N]".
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
