package commands

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestAProgramsOwnExitCodeIsNoSignal(t *testing.T) {
	box := quickBox(t)
	box.Write("quit", "#!/bin/sh\nexit $((128 + $1))\n")
	box.Write("launch", "#!/bin/sh\nsh -c 'kill -SEGV $$'\nexit $?\n")
	c := box.Serve()
	for command, want := range map[string]string{
		"./quit 11":                       " exit=139]",
		"./quit 2":                        " exit=130]",
		"true && ./quit 15":               " exit=143]",
		"./quit 8 >/dev/null":             " exit=136]",
		"./launch":                        " exit=139 SIGSEGV]",
		"set -o pipefail; yes | head -n0": " exit=141 SIGPIPE",
	} {
		contains(t, c.Text("zsh", rig.Args{"command": command}), want)
	}
}

func TestTheGitThatMaskingAsksIsNoLostChild(t *testing.T) {
	box := quickBox(t)
	box.Write(".env", "VENDOR_TOKEN=q7Zr"+"4mK9"+"2xV8"+"made\n")
	c := box.Serve()
	c.Zsh("git init -q")
	for range 20 {
		text := c.Text("zsh", rig.Args{"command": "cat .env"})
		contains(t, text, "[masked:")
		lacks(t, text, "child")
	}
}

func TestAWordThatIsAPasswordIsMaskedAfterItsQuotedName(t *testing.T) {
	box := quickBox(t)
	box.Write(".env", "DB_PASSWORD=postgres\n")
	box.Write("dump", `{"DB_PASSWORD":"postgres"} {"DB_PASSWORD": "postgres"} {'DB_PASSWORD': 'postgres'} { DB_PASSWORD: 'postgres' } "postgres"`)
	if got := box.Serve().Zsh("cat dump").Output; strings.Count(got, "postgres") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestACdThatCarriesIsNotCalledUseless(t *testing.T) {
	box := quickBox(t)
	rig.SkipThroughHost(t, "a cd on a host does not carry")
	box.Write("web/src/file", "")
	c := box.ConnectAs(mcpclient.Identity{Name: "claude-code"})
	lacks(t, c.Text("zsh", rig.Args{"command": "cd web"}), "shell of its own")
	contains(t, c.Text("zsh", rig.Args{"command": "cd src && export A=1"}), "its variables and definitions do not reach")
	expect(t, c.Zsh("ls"), "file\n", 0)
}

func TestFilesThatDifferAreNoFailedStage(t *testing.T) {
	box := quickBox(t)
	box.Write("old", "a\nb\nerror: only text\n")
	c := box.Serve()
	expect(t, c.Zsh("diff old /dev/null | head -1"), "1,3d0\n", 0)
	expect(t, c.Zsh("git diff --no-index old /dev/null | grep -c '^-a'"), "1\n", 0)
}

func TestAQuestionBehindAFinalFilterIsShown(t *testing.T) {
	box := quickBox(t)
	box.Write("notes", "")
	c := box.Serve()
	r := inState(t, c.Zsh("rm -i notes 2>&1 | tail -3 && echo next"), "RUNNING")
	rig.Eventually(t, func() error {
		if r = c.Poll(r.ID, rig.Args{"wait": 0}); !strings.Contains(r.Output, "[the last that went into tail:]\nrm: remove") {
			return fmt.Errorf("got %+v", r)
		}
		return nil
	})
	send(t, c, r.ID, rig.Args{"input": "y"})
	inState(t, c.Poll(r.ID), "COMPLETED")
	expect(t, c.Zsh("test -e notes"), "", 1)
}
