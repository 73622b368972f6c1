package platform

import (
	"errors"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/tmux"
)

// recorder opens a pane whose program asks for bracketed paste and copies its
// input to a file.
func recorder(box *rig.Box, file string) (pane string) {
	pane = openPane(box, "sh", "-c", `stty raw -echo -iexten; printf '\033[?2004hready'; exec cat >"$0"`, file)
	box.WaitForScreen(pane, "ready")
	return pane
}

func TestEveryByteReachesAPaneUnchanged(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	file := box.Work + "/received"
	pane := recorder(box, file)
	server := tmux.Server{Socket: box.Socket}
	text := []byte("é日✳ \\033 #{pid} ';")
	for b := range 256 {
		text = append(text, byte(b))
	}
	must(t, server.Write(t.Context(), tmux.WriteRequest{Pane: pane, Text: string(text)}))
	must(t, server.Write(t.Context(), tmux.WriteRequest{Pane: pane, Text: string(text), Paste: true}))
	waitForFile(t, file, string(text)+"\x1b[200~"+string(text)+"\x1b[201~")
	waitForTmux(t, box, "", "list-buffers")
}

func TestKeystrokesArriveAsTheirBytes(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	file := box.Work + "/received"
	pane := recorder(box, file)
	c := box.Serve()
	for _, key := range []string{"escape", "up", "C-c", "backspace"} {
		c.Text("tabs_send_keystroke", rig.Args{"target": pane, "key": key})
	}
	waitForFile(t, file, "\x1b\x1b[A\x03\x7f")
}

func TestTypingThatCannotArriveIsAnError(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	off := recorder(box, box.Work+"/received")
	box.Tmux("select-pane", "-d", "-t", off, ";", "set-option", "-g", "remain-on-exit", "on")
	dead := openPane(box, "sh", "-c", "exit")
	waitForTmux(t, box, "1", "display-message", "-p", "-t", dead, "#{pane_dead}")
	write := func(pane string) error {
		return tmux.Server{Socket: box.Socket}.Write(t.Context(), tmux.WriteRequest{Pane: pane, Text: "x"})
	}
	if err := write(off); !errors.Is(err, tmux.ErrInputOff) {
		t.Errorf("with input off: %v", err)
	}
	if err := write(dead); !errors.Is(err, tmux.ErrPaneDead) {
		t.Errorf("in a dead pane: %v", err)
	}
	if err := write("%999"); !tmux.IsGone(err) {
		t.Errorf("in no pane: %v", err)
	}
	waitForTmux(t, box, "", "list-buffers") // which also shows that the server lives
}

func TestCommandsRunInAPersonsShells(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for _, shell := range [][]string{{"zsh", "-f"}, {"bash", "--norc"}} {
		pane := openPane(box, append([]string{"env", "PS1=ready$ "}, shell...)...)
		box.WaitForScreen(pane, "ready$")
		reply := c.Text("execute_command", rig.Args{"pane": pane, "command": "for word in hello again; do\n\techo $word\ndone"})
		if got := rig.Decode[struct{ Status, Output string }](t, reply); got.Status != "ok" || got.Output != "hello\nagain" {
			t.Errorf("%s: %s", shell[0], reply)
		}
	}
}
