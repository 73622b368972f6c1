// Package desktop models a Mac with iTerm2, for tests of the bridge. The
// stand-in osascript acts on it for the script, and a test acts on it as the
// person would.
//
// Its state is a file that every change reads and writes under a lock. Each
// session is a real terminal with real processes: a pane of a tmux server that
// only this package knows of, and that shows in no session's environment.
package desktop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"cuemux/panes/tmux"
	"cuemux/store"
)

// Bundle ids.
const (
	ITerm   = "com.googlecode.iterm2"
	Browser = "com.apple.Safari"
)

// Desktop is the Mac behind one stand-in osascript.
type Desktop struct {
	// Osascript is the path by which the stand-in is run.
	Osascript string
	// Seen, if not nil, keeps what each terminal showed when it was first read.
	// That spares a script's run most of its cost.
	Seen map[string]Shown
}

// State is all that the model knows.
type State struct {
	// Windows are ordered front to back.
	Windows []*Window
	// Front is the application that has the keyboard. Next takes over at NextAt.
	Front, Next string
	NextAt      time.Time
	// Env is what every session starts with.
	Env []string
	Faults
	// Calls counts osascript's runs, Launches the times that a script launched
	// iTerm2, and Keys names where each key from System Events went.
	Calls, Launches int
	Keys            []string
	// Events counts the Apple events, and Scrollbacks each session's contents that they read.
	Events, Scrollbacks int
	// Notifications holds the title and the text of each, on two lines.
	Notifications []string
	// Paused says that an event is being held back.
	Paused bool

	LastWindow int
	terminals  tmux.Server
	seen       map[string]Shown
}

// Faults are the ways in which the Mac is unhelpful.
type Faults struct {
	NotInstalled, NotRunning bool
	// Denied lists the applications, by name, that may not be automated.
	Denied          []string
	NoAccessibility bool
	// Hung makes iTerm2 answer no event, and Locked keeps it from coming forward.
	Hung, Locked bool
	// BulkCommands says what a command for many objects returns, which iTerm2's
	// source leaves open: "" for a value each, "compact" for only those that are not
	// null, or "error".
	BulkCommands string
	// PauseAt holds back every event of this name, until it is changed.
	PauseAt string
	// Meanwhile is what the person does while a script runs.
	Meanwhile *Interruption
}

// Interruption happens once, just before the first event with this name: a
// property or command as the dictionary spells it. Close and Show are session
// ids, and Activate is a bundle id.
type Interruption struct {
	Before                string
	Close, Show, Activate string
}

// New puts the stand-in program at the path osascript, with an iTerm2 behind it
// that runs and has no window. Its processes get the environment env.
func New(program, osascript string, env []string) (Desktop, error) {
	d := Desktop{Osascript: osascript}
	if err := errors.Join(os.Symlink(program, osascript), store.MakeDir(d.home().Path())); err != nil {
		return d, err
	}
	start := exec.Command("tmux", append([]string{"-f", os.DevNull}, d.terminals().Args(
		tmux.Command{"start-server"},
		tmux.Command{"set-option", "-s", "exit-empty", "off"},
		tmux.Command{"set-option", "-g", "history-limit", "10000"},
	)...)...)
	start.Env = env
	if out, err := start.CombinedOutput(); err != nil {
		return d, fmt.Errorf("starting the desktop's terminals: %w: %s", err, out)
	}
	return d, d.save(&State{Front: ITerm, Env: env}, nil)
}

// Update runs change on the state, and keeps the outcome even if it fails.
func (d Desktop) Update(change func(*State) error) error {
	lock, err := os.Open(d.home().Path())
	if err != nil {
		return err
	}
	defer store.CloseLocked(lock)
	// Scripts lock once for each event, so one that polled for the lock would starve.
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	data, err := os.ReadFile(d.home().Path("state.json"))
	if errors.Is(err, os.ErrNotExist) {
		err = os.Rename(d.home().Path("next.json"), d.home().Path("state.json"))
		data, _ = os.ReadFile(d.home().Path("state.json"))
	}
	if err != nil {
		return err
	}
	s := &State{terminals: d.terminals(), seen: d.Seen}
	if err := json.Unmarshal(data, s); err != nil {
		return err
	}
	if s.Next != "" && time.Now().After(s.NextAt) {
		s.Front, s.Next = s.Next, ""
	}
	for _, session := range s.Sessions() {
		if !session.Process.Alive() {
			s.Remove(session.ID)
		}
	}
	return errors.Join(change(s), d.save(s, data))
}

// save renames, since osascript is killed when it takes too long. It removes the old
// file first, because on ext4 a rename over a file waits for the disk. If it is
// killed between the two, the next Update renames.
func (d Desktop) save(s *State, old []byte) error {
	data, err := json.Marshal(s)
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	if err := os.WriteFile(d.home().Path("next.json"), data, 0o600); err != nil {
		return err
	}
	_ = os.Remove(d.home().Path("state.json"))
	return os.Rename(d.home().Path("next.json"), d.home().Path("state.json"))
}

func (d Desktop) home() store.Home { return store.Home(d.Osascript + ".desktop") }

func (d Desktop) terminals() tmux.Server { return tmux.Server{Socket: d.home().Path("socket")} }

// Activate asks for an application to come forward, which takes a moment.
func (s *State) Activate(app string) {
	if !s.Locked {
		s.Next, s.NextAt = app, time.Now().Add(30*time.Millisecond)
	}
}

// Interrupt plays the person's part, if it is due before this event.
func (s *State) Interrupt(event string) {
	what := s.Meanwhile
	if what == nil || what.Before != event {
		return
	}
	s.Meanwhile = nil
	s.Remove(what.Close)
	s.Show(what.Show)
	if what.Activate != "" {
		s.Front, s.Next = what.Activate, ""
	}
}

// Press types what a key sends into whatever has the keyboard.
func (s *State) Press(sends string) error {
	if s.Front != ITerm || s.Current() == nil {
		s.Keys = append(s.Keys, s.Front)
		return nil
	}
	s.Keys = append(s.Keys, s.Current().ID)
	return s.Write(s.Current(), sends)
}
