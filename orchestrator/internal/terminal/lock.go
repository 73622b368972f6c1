package terminal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"cuemux/store"
)

// typingLimit bounds the wait for another call to finish typing.
const typingLimit = 45 * time.Second

// errBusy means that another call has held the terminal for too long.
var errBusy = errors.New("busy with another call")

// lockName names the terminal in its locks. For a pane it is the device, since each tmux server has
// its own %0.
func (t Terminal) lockName() string {
	if t.task != nil {
		return t.taskName()
	}
	return t.TTY
}

// Reserve keeps other calls' commands out of a shell or REPL while one runs, so that
// each gets its own output. Keys and answers to prompts do not wait for it. Take
// it before the [Keyboard].
func (t Terminal) Reserve(ctx context.Context, wait time.Duration) (release func(), err error) {
	release, err = t.set.lock(ctx, "repl "+t.lockName(), wait)
	if errors.Is(err, errBusy) {
		err = fmt.Errorf("%s is %w's command", t.Name(), err)
	}
	return release, err
}

// NoteREPLCommand sets [Terminal.LastREPLCommand].
func (t Terminal) NoteREPLCommand() { t.replCommand().Touch() }

// LastREPLCommand returns when any server last ran a REPL command here, or the zero
// time. What the terminal shows from then on is no answer to an earlier dispatch.
func (t Terminal) LastREPLCommand() time.Time { return t.replCommand().Modified() }

func (t Terminal) replCommand() store.TabFact { return t.set.config.Home.TabFact(t.Key(), "reserved") }

// TrackRawLines turns on [Terminal.NoteRawLine]. Most tasks get no dispatch or REPL command,
// and so need no file for it.
func (t Terminal) TrackRawLines() {
	if t.task != nil {
		t.rawLine().Touch()
	}
}

// NoteRawLine sets [Terminal.LastRawLine].
func (t Terminal) NoteRawLine() { t.rawLine().Refresh() }

// LastRawLine returns when any server last sent a line outside a dispatch or a REPL
// command, or the zero time. That line was the answer to a question, or a command of its own.
func (t Terminal) LastRawLine() time.Time { return t.rawLine().Modified() }

func (t Terminal) rawLine() store.TabFact { return t.set.config.Home.TabFact(t.Key(), "line") }

func (s *Set) lock(ctx context.Context, name string, wait time.Duration) (unlock func(), err error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	unlock, err = s.config.Home.Lock(limited, name)
	switch {
	case err == nil:
		return sync.OnceFunc(unlock), nil
	case ctx.Err() == nil && limited.Err() != nil:
		return nil, errBusy
	}
	return nil, err
}
