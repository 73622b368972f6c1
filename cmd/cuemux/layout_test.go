package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestImportsPointOneWay(t *testing.T) {
	mayImport := map[string][]string{
		"cmd":          {"orchestrator", "panes", "iterm", "prompts", "store"},
		"orchestrator": {"panes", "iterm", "prompts", "store"},
		"panes":        {"prompts", "store"},
		"iterm":        {"panes"},
		"prompts":      nil,
		"store":        nil,
	}
	faceOnly := []string{"github.com/mark3labs/mcp-go", "github.com/spf13/cobra", "charm.land/"}
	impure := []string{"os", "os/exec", "net", "syscall"}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "cuemux/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	folder := func(path string) string { return strings.Split(path, "/")[1] }
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := folder(paths[0])
		allowed, known := mayImport[from]
		if !known {
			t.Errorf("%s is outside the layout", paths[0])
		}
		for _, path := range paths[1:] {
			upward := strings.HasPrefix(path, "cuemux/") && folder(path) != from && !slices.Contains(allowed, folder(path))
			face := from != "cmd" && slices.ContainsFunc(faceOnly, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
			if upward || face || from == "prompts" && slices.Contains(impure, path) {
				t.Errorf("%s must not import %s", paths[0], path)
			}
		}
	}
}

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
