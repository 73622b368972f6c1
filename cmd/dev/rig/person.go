package rig

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/creack/pty"
)

// TypeAsPerson attaches a terminal to a pane, and presses keys in it. Unlike
// `tmux send-keys`, that can approve a command. The terminal stays until the test ends.
func (b *Box) TypeAsPerson(pane, keys string) {
	b.t.Helper()
	attach := b.Command("env", "-u", "TMUX", "TERM=xterm-256color", "tmux", "-S", b.Socket, "attach", "-t", pane)
	attach.SysProcAttr = nil
	terminal, err := pty.StartWithSize(attach, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		b.t.Fatal(err)
	}
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	b.t.Cleanup(func() { hangUp(attach, terminal) })
	Eventually(b.t, func() error {
		if shown := b.Tmux("list-clients", "-F", "#{client_pid} #{pane_id}"); !strings.Contains(shown+"\n", strconv.Itoa(attach.Process.Pid)+" "+pane+"\n") {
			return fmt.Errorf("no terminal shows %s: %s", pane, shown)
		}
		return nil
	})
	if _, err := terminal.WriteString(keys); err != nil {
		b.t.Fatal(err)
	}
}

func hangUp(attach *exec.Cmd, terminal io.Closer) {
	_ = attach.Process.Kill()
	_ = attach.Wait()
	terminal.Close()
}
