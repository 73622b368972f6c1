package editor

import (
	"context"
	"fmt"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// Terminal is a terminal in which a line editor reads.
type Terminal struct {
	// Write sends exact bytes.
	Write func(ctx context.Context, keys string) error
	// Read returns the screen, with 60 lines or more above the cursor.
	Read func(ctx context.Context) (kinds.Screen, error)
	// Follow, if set, is a cheaper Read that may misplace a redraw. It returns
	// at new output or after pause. Read then has the last word on a mismatch.
	Follow func(ctx context.Context, pause time.Duration) (kinds.Screen, error)
	// Busy reports whether the editor is known to be at work, or to have input unread.
	Busy          func() bool
	Width, Height int
	// Relayed says that Busy cannot see the editor, as behind ssh.
	Relayed bool
	// Restart, if set, is called before each try but the first.
	Restart func(empty kinds.Screen)
}

// Mismatch means that the line never held the text, so Return must not be pressed.
type Mismatch struct {
	// Shown is what the editor made of the text.
	Shown string
	// Left says that the line could not be emptied again.
	Left bool
}

func (m *Mismatch) Error() string {
	what := fmt.Sprintf("the line editor changed the text to %q", prompts.Printable(m.Shown, 200))
	if m.Shown == "" {
		what = "the program did not show the text"
	}
	if m.Left {
		return what + ", so Return was not pressed; the line could not be cleared, so look at it before typing more"
	}
	return what + ", so Return was not pressed and the line was cleared"
}

// Type puts a text on the empty line that before shows, trying each typing in turn. It returns nil
// once the line shows exactly that text, and otherwise erases it and returns a *Mismatch. For a
// program whose editing keys are not known, showing nothing at all also counts as success. Type
// never presses Return.
func (t Terminal) Type(ctx context.Context, before kinds.Screen, typings []kinds.Typing) error {
	ctx = context.WithoutCancel(ctx) // Half a text must not stay on the line.
	size := kinds.Size{Width: t.Width, Height: t.Height}
	mismatch := &Mismatch{}
	for i, typing := range typings {
		if i > 0 && t.Restart != nil {
			t.Restart(before)
		}
		typed, shown, err := t.press(ctx, typing.Keys, before, func(now kinds.Screen) bool { return typing.Shown(before, now, size) })
		if shown || err != nil {
			return err
		}
		if i == 0 {
			mismatch.Shown = typing.Typed(before, typed)
		}
		if typing.Erase == "" { // An unknown program need not echo, and may take any key for text.
			if mismatch.Left = !same(typed, before); !mismatch.Left {
				return nil
			}
			return mismatch
		}
		empty, erased, err := t.erase(ctx, typing, before, typed)
		if err != nil {
			return err
		}
		if mismatch.Left = !erased; mismatch.Left || same(typed, before) {
			return mismatch
		}
		before = empty
	}
	if len(typings) == 0 {
		return nil
	}
	return mismatch
}

// erase empties a line on which a typing failed, and returns the screen after that.
func (t Terminal) erase(ctx context.Context, typing kinds.Typing, before, typed kinds.Screen) (now kinds.Screen, erased bool, err error) {
	if same(typed, before) { // Nothing was echoed, so the erasing cannot be seen either.
		return before, true, t.Write(ctx, typing.Erase)
	}
	isErased := func(now kinds.Screen) bool { return typing.Erased(before, now) }
	if now, erased, err = t.press(ctx, typing.Erase, typed, isErased); erased || err != nil {
		return now, erased, err
	}
	// The prompt itself may have changed, as when it names vi's mode.
	holdsText, err := t.HoldsText(ctx, now)
	if err != nil || !holdsText && typing.Erased(now, now) {
		return now, err == nil, err
	}
	if typing.Abandon == "" {
		return now, false, nil
	}
	return t.press(ctx, typing.Abandon, now, isErased)
}

// HoldsText reports whether there is typed text before the cursor; see [Line].
func (t Terminal) HoldsText(ctx context.Context, screen kinds.Screen) (bool, error) {
	arrow, quiet := "\x1b[", 80*time.Millisecond
	if screen.Keypad {
		arrow = "\x1bO"
	}
	if t.Relayed {
		quiet *= 4
	}
	return Line{
		Left:  func(ctx context.Context) error { return t.Write(ctx, arrow+"D") },
		Right: func(ctx context.Context) error { return t.Write(ctx, arrow+"C") },
		Moved: func(ctx context.Context) (bool, error) {
			now, err := t.Read(ctx)
			return now.Line != screen.Line, err
		},
		Busy:  t.Busy,
		Quiet: quiet,
	}.HoldsText(ctx)
}

// ExitStatus asks the shell at an empty prompt for the status of its last
// command, and leaves the line as it was. Without steps it is not known.
func (t Terminal) ExitStatus(ctx context.Context, now kinds.Screen, steps []kinds.StatusStep) (status int, known bool, err error) {
	ctx = context.WithoutCancel(ctx)
	var erase string
	empty := now
	for _, step := range steps {
		if now, known, err = t.press(ctx, step.Keys, now, step.Done); err != nil {
			return 0, false, err
		}
		if !known {
			erase = step.Undo(now)
			break
		}
	}
	if known {
		status, erase = kinds.StatusShown(now)
	}
	if erase != "" {
		_, _, err = t.press(ctx, erase, now, func(after kinds.Screen) bool { return kinds.StatusGone(empty, after) })
	}
	return status, known, err
}

// press writes keys and waits until the screen is as wanted, or until the editor
// has evidently finished with them.
func (t Terminal) press(ctx context.Context, keys string, last kinds.Screen, wanted func(kinds.Screen) bool) (kinds.Screen, bool, error) {
	const longestWork = time.Minute
	if err := t.Write(ctx, keys); err != nil {
		return last, false, err
	}
	// An editor that has shown nothing yet gets longer than one that has stopped drawing.
	quiet, silent := 200*time.Millisecond, 2*time.Second
	if t.Relayed {
		quiet, silent = time.Second, patience
	}
	start := time.Now()
	active, limit := start, silent
	for pause := time.Millisecond; ; pause = min(2*pause, 25*time.Millisecond) {
		now, err := t.follow(ctx, pause)
		if err != nil || wanted(now) {
			return now, err == nil, err
		}
		if !same(now, last) {
			last, active, limit = now, time.Now(), quiet
		} else if t.Busy() {
			active = time.Now()
		}
		if time.Since(active) < limit && time.Since(start) < longestWork {
			continue
		}
		if t.Follow != nil {
			now, err = t.Read(ctx)
		}
		return now, err == nil && wanted(now), err
	}
}

func (t Terminal) follow(ctx context.Context, pause time.Duration) (kinds.Screen, error) {
	if t.Follow != nil {
		return t.Follow(ctx, pause)
	}
	time.Sleep(pause)
	return t.Read(ctx)
}

func same(a, b kinds.Screen) bool {
	return a.Line == b.Line && a.Rest == b.Rest && a.Below == b.Below && a.Before() == b.Before()
}
