package terminal

import (
	"context"
	"errors"
	"fmt"

	"cuemux/panes/runner"
	"cuemux/prompts"
)

// ErrNoLock marks a failure to get a terminal's typing lock.
var ErrNoLock = errors.New("the terminal cannot be locked")

// Keyboard is the only way to type into a terminal. It holds the typing lock, which
// keeps every other call, of any tool and any server, from typing there. Keep the
// lock from the check that typing is safe until Return and no longer, or a C-c
// cannot get through.
type Keyboard struct {
	// Prepared, if set, makes Tap quicker.
	Prepared *PreparedTap

	terminal Terminal
	// unlock is nil unless the lock is held.
	unlock func()
}

// TakeKeyboard locks the terminal. Only package guard calls it, and a test holds
// the others to that: they get their keyboard from the guard, with the rules applied.
func (t Terminal) TakeKeyboard(ctx context.Context) (*Keyboard, error) {
	k := &Keyboard{terminal: t}
	return k, k.Lock(ctx)
}

// Lock takes the typing lock again, for the next line of a text that has passed the rules.
func (k *Keyboard) Lock(ctx context.Context) (err error) {
	if k.unlock != nil {
		return nil
	}
	t := k.terminal
	switch k.unlock, err = t.set.lock(ctx, "terminal "+t.lockName(), typingLimit); {
	case errors.Is(err, errBusy):
		err = fmt.Errorf("%s is %w, which has been typing for %s; try again", t.Name(), err, typingLimit)
	case err == nil, ctx.Err() != nil:
		return err
	case t.task != nil: // A full disk has no room for the lock, and must not keep a prompt from being answered.
		return nil
	}
	return marked{err, ErrNoLock}
}

// Unlock lets other calls type. Unlocking twice is harmless.
func (k *Keyboard) Unlock() {
	if k.unlock != nil {
		k.unlock()
		k.unlock = nil
	}
}

// Send gives input to a task's runner.
func (k *Keyboard) Send(ctx context.Context, input runner.Input) (runner.Receipt, error) {
	return k.terminal.task.Runner().Send(ctx, input)
}

// Write sends text byte for byte: Return is "\r".
func (k *Keyboard) Write(ctx context.Context, text string, how Pasting) error {
	return k.terminal.adapter().write(ctx, k.terminal, text, how)
}

// Press sends one key, named as for [prompts.Key]. It writes the key's bytes:
// tmux's send-keys is caught by copy mode and reaches synchronized panes, and a
// real keystroke in iTerm2 needs the focus.
func (k *Keyboard) Press(ctx context.Context, name string) error {
	t := k.terminal
	if t.task != nil {
		return sendKey(ctx, t, name)
	}
	bytes, err := prompts.Key(name, false)
	if err != nil {
		return err
	}
	if other, _ := prompts.Key(name, true); other != bytes && t.program.applicationKeys(ctx, t) {
		bytes = other
	}
	return k.Write(ctx, bytes, Typed)
}

// StrikeReturn presses Return as nearly as a keyboard would, for a program that
// ignored a written one. If that takes time to prepare, stillSafe is asked again.
func (k *Keyboard) StrikeReturn(ctx context.Context, stillSafe func() error) error {
	return k.terminal.adapter().strikeReturn(ctx, k.terminal, stillSafe)
}

// Tap starts a copy of the output and then writes keys. Check [Snapshot.NoTap] first.
func (k *Keyboard) Tap(ctx context.Context, keys string) (Tap, error) {
	return k.terminal.adapter().tap(ctx, k.terminal, keys, k.Prepared)
}
