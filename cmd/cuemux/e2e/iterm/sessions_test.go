package iterm_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/iterm"
)

func places(sessions []iterm.Session) (all []string) {
	for _, s := range sessions {
		all = append(all, fmt.Sprint(s.ID, " ", s.Window, s.Tab, s.Current))
	}
	return all
}

func TestListNumbersWindowsFrontToBackInOneCall(t *testing.T) {
	w := newWorld(t)
	first := w.Window("cat")
	second := w.Tab(first, "sh", "-c", `printf '\033]2;✳ "busy"\007ready'; cat`)
	side := w.Split(second, "cat")
	other := w.Window("cat")
	closed := w.Window("cat")
	w.Change(func(s *desktop.State) { s.Remove(closed) })
	w.ready(second)

	sessions, err := w.bridge.List(t.Context(), 0)
	w.must(err)
	want := []string{other + " 1 1 true", first + " 2 1 true", second + " 2 2 true", side + " 2 2 false"}
	if got := places(sessions); !slices.Equal(got, want) || w.State().Calls != 1 {
		t.Fatalf("%d calls gave %q, want %q", w.State().Calls, got, want)
	}
	_, _, actual := w.State().Find(second)
	if s := sessions[2]; s.Title != `✳ "busy"` || s.TTY != actual.TTY || s.Path != w.box.Work || s.Lines[0] != "ready" || s.Rows != 40 || s.Columns != 120 {
		t.Errorf("got %+v", s)
	}

	w.must(w.bridge.Focus(t.Context(), side))
	sessions, err = w.bridge.List(t.Context(), 0)
	w.must(err)
	want = []string{first + " 1 1 true", second + " 1 2 false", side + " 1 2 true", other + " 2 1 true"}
	if got := places(sessions); !slices.Equal(got, want) {
		t.Errorf("after focusing: %q, want %q", got, want)
	}
}

func TestListHoldsTogetherWhileThePersonMovesThings(t *testing.T) {
	for _, event := range []string{"name", "tty", "variable", "contents"} {
		t.Run(event, func(t *testing.T) {
			w := newWorld(t)
			doomed := w.Window("cat")
			stays := w.Tab(doomed, "sh", "-c", "echo ready, stays; cat")
			other := w.Window("sh", "-c", "echo ready, other; cat")
			w.ready(stays, other)
			w.Fail(desktop.Faults{Meanwhile: &desktop.Interruption{Before: event, Close: doomed, Show: stays}})

			sessions, err := w.bridge.List(t.Context(), 0)
			w.must(err)
			if len(sessions) != 2 {
				t.Fatalf("got %q", places(sessions))
			}
			for _, s := range sessions {
				_, _, actual := w.State().Find(s.ID)
				if want := map[string]string{stays: "ready, stays", other: "ready, other"}[s.ID]; s.TTY != actual.TTY || s.Lines[0] != want {
					t.Errorf("%s has tty %s and %q, want %s and %q", s.ID, s.TTY, s.Lines[0], actual.TTY, want)
				}
			}
		})
	}
}

func TestListGivesScrollbackWithWrappedLinesJoined(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("é😀", 100)
	id := w.Window("sh", "-c", `seq 500; echo "$0"; printf 'ready> '; cat`, long)
	w.Tab(id, "cat")
	w.ready(id)

	for history, first := range map[int]string{-1: "1", 100: "363", 0: "463"} {
		sessions, err := w.bridge.List(t.Context(), history, id, "a closed one")
		w.must(err)
		if len(sessions) != 1 {
			t.Fatalf("got %q", places(sessions))
		}
		// The long line takes three of the 40 rows.
		lines, screen := sessions[0].Lines, sessions[0].Screen()
		if lines[0] != first || screen[0] != "465" || !slices.Equal(screen[35:], []string{"500", long, "ready> "}) {
			t.Errorf("with history %d the lines begin at %q, and the screen is %q", history, lines[0], screen)
		}
	}
}

func TestTextIsDataNotScript(t *testing.T) {
	w := newWorld(t)
	id := w.Window(recorder("typed")...)
	w.ready(id)
	var want string
	for _, text := range []string{
		"- buy milk", `"); Application('System Events').keyCode(36); ("`, "`${iterm}` \\u0041 \\", "a\tb\nc\r", "😀 \u2028 é",
		strings.Repeat("0123456789abcde\n", 1<<16), // more than macOS allows in arguments
	} {
		w.must(w.bridge.Write(t.Context(), id, text))
		want += text
	}
	w.waitForFile("typed", want)
}

func TestWriteFollowsItsSessionWhenTabsMove(t *testing.T) {
	w := newWorld(t)
	first := w.Window("cat")
	target := w.Tab(first, recorder("target")...)
	next := w.Tab(first, recorder("next")...)
	w.Window("cat")
	w.ready(target, next)
	w.Fail(desktop.Faults{Meanwhile: &desktop.Interruption{Before: "write", Close: first, Show: next}})

	w.must(w.bridge.Write(t.Context(), target, "once"))
	w.Type(target, ".")
	w.waitForFile("target", "once.")
	w.assertUntouched(next, "next")
}

func TestOpenPassesTheCommandUnchangedAndLeavesNoFile(t *testing.T) {
	w := newWorld(t)
	persons := w.Window("cat")
	w.Change(func(s *desktop.State) { s.Front = desktop.Browser })
	odd := "it's \\(session.id) $$X$$ \\n \"~\"\n`id`;"
	dir := w.box.Work + "/a 'b' $c"
	w.must(os.Mkdir(dir, 0o755))

	session, err := w.bridge.Open(t.Context(), iterm.OpenRequest{
		Command: []string{"sh", "-c", `printf '%s|' "$0" "$1" "$ODD" "$TERM" "$ITERM_SESSION_ID" "${PWD##*/}" >../seen; cat`, odd, ""},
		Dir:     dir, Env: []string{"no-name=1", "ODD=" + odd, "TERM=dumb", "ITERM_SESSION_ID=w9t9p9:ours"},
		Label: odd, Background: true,
	})
	w.must(err)
	w.waitForFile("seen", odd+"||"+odd+"|xterm-256color|w0t0p0:"+session.ID+"|a 'b' $c|")
	if session.Label != odd || session.Name != odd || session.Tab != 2 {
		t.Errorf("got %+v", session)
	}
	w.WaitForFocus(desktop.Browser, persons)
	_, _, actual := w.State().Find(session.ID)
	if _, err := os.Stat(actual.Command[1]); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%q is still there: %v", actual.Command, err)
	}

	w.must(w.bridge.Close(t.Context(), session.ID))
	if left := w.State().Sessions(); len(left) != 1 || left[0].ID != persons {
		t.Errorf("after closing: %+v", left)
	}
}

func TestOpenMakesAWindowIfThereIsNone(t *testing.T) {
	w := newWorld(t)
	w.Change(func(s *desktop.State) { s.Front = desktop.Browser })
	session, err := w.bridge.Open(t.Context(), iterm.OpenRequest{Command: []string{"sh", "-c", "echo ready; cat"}})
	w.must(err)
	w.ready(session.ID)
	w.WaitForFocus(desktop.ITerm, session.ID)
}
