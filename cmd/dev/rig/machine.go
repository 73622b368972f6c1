package rig

import (
	"os/exec"
	"runtime"
	"testing"
)

// HostileTmuxConf sets what is known to break tools that live in tmux.
const HostileTmuxConf = awkwardTmuxConf + "set -g destroy-unattached on\n"

// awkwardTmuxConf leaves out what would end a test's own sessions.
const awkwardTmuxConf = `set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g default-command 'echo wrong; sleep 600'
set -g remain-on-exit on
set -g allow-rename off
set -g automatic-rename on
set -g aggressive-resize on
set -g mode-keys vi
set -g prefix C-a
`

// LinuxOnly skips a test on other systems, and says why it cannot run there.
func LinuxOnly(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("Linux only: " + reason)
	}
}

// Python returns the system's Python 3: a version manager's shim is slow, and
// needs the real HOME.
func Python(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("/usr/bin/python3"); err == nil {
		return path
	}
	return Need(t, "python3")
}

// UseMenus sets $MENUS to the folder of the npm packages that `make test`
// installs, and puts a Node that can run them on PATH.
func (b *Box) UseMenus() {
	b.t.Helper()
	menus, err := b.Menus()
	if err != nil {
		b.t.Fatal(err)
	}
	b.Setenv("MENUS", menus)
}
