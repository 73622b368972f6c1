package main

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestARunnerStartsBeforeTheMCPLibrary(t *testing.T) {
	const heavy = "init github.com/mark3labs/mcp-go/server"
	box := rig.New(t)
	box.Setenv("GODEBUG", "inittrace=1")
	if trace, _ := box.Command(box.Cuemux, "--version").CombinedOutput(); !strings.Contains(string(trace), heavy) {
		t.Error("the library is gone, so package early can go too")
	}
	if trace, _ := box.Command(box.Cuemux, "__runner").CombinedOutput(); strings.Contains(string(trace), heavy) {
		t.Errorf("a runner pays for the library:\n%s", trace)
	}
}

func TestStartingCallsNoTmuxAndKeepsTheEnvironment(t *testing.T) {
	box := rig.New(t)
	calls := box.Write("calls", "")
	box.Write(box.Root+"/watched/tmux", "#!/bin/sh\necho $@ >> "+calls)
	script := `PATH=$1:$PATH $0 --version; $0 run 'echo "[${NO_COLOR-unset}]"'; NO_COLOR=yes $0 run 'echo "[$NO_COLOR]"'; read x`
	pane := box.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "sh", "-c", script, box.Cuemux, box.Root+"/watched")
	box.WaitForScreen(pane, "[unset]\n[yes]")
	if called, _ := os.ReadFile(calls); len(called) > 0 {
		t.Errorf("tmux was called with %s", called)
	}
}
