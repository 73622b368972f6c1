package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/cmd/dev/rig"
)

type finding struct{ Check, Verdict, Detail, Remedy string }

// diagnose checks the doctor's exit status and its verdicts, and that it says the words.
func diagnose(t *testing.T, box *rig.Box, flags string, status int, verdicts string, words ...string) {
	t.Helper()
	out := expect(t, box.Command(box.Cuemux, strings.Fields("doctor --json "+flags)...), status, words...).stdout
	var got []string
	for _, f := range rig.Decode[[]finding](t, out) {
		if isOptional := f.Check == "rules" || f.Check == "sandbox"; !isOptional || f.Verdict != "unused" {
			got = append(got, f.Check+" "+f.Verdict)
		}
	}
	if strings.Join(got, ", ") != verdicts {
		t.Fatalf("want %s, got %s", verdicts, out)
	}
}

// only leaves nothing on PATH but these programs.
func only(t *testing.T, box *rig.Box, programs ...string) {
	box.Setenv("PATH", box.Bin)
	for _, program := range programs {
		if err := os.Symlink(rig.Need(t, program), filepath.Join(box.Bin, program)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDoctorUsesTmuxForReal(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	expect(t, box.Command(box.Cuemux, "doctor"), 0, "ok       shell         "+rig.Need(t, "bash"), "ok       tmux", "attach", box.State)
	if panes := box.Tmux("list-panes", "-a", "-F", "#{pane_title}"); !strings.Contains(panes, "task ") {
		t.Errorf("no command ran in tmux: %s", panes)
	}
}

func TestDoctorNamesEachRemedy(t *testing.T) {
	t.Parallel()
	const form = "state folder %s, shell %s, tmux %s, database %s, iTerm2 %s"
	for name, c := range map[string]struct {
		breakIt          func(*testing.T, *rig.Box)
		status           int
		verdicts, remedy string
	}{
		"no tmux": {
			func(t *testing.T, box *rig.Box) { only(t, box, "bash") },
			0, fmt.Sprintf(form, "ok", "ok", "warning", "ok", "unused"), "apt install tmux",
		},
		"no tmux, although it is asked for": {
			func(t *testing.T, box *rig.Box) { only(t, box, "bash"); box.Setenv("CUEMUX_BACKEND", "tmux") },
			1, fmt.Sprintf(form, "ok", "ok", "failed", "ok", "unused"), "no command can run",
		},
		"a socket that tmux cannot make": {
			func(_ *testing.T, box *rig.Box) { box.Setenv("CUEMUX_TMUX_SOCKET", box.Write("file", "")+"/socket") },
			0, fmt.Sprintf(form, "ok", "ok", "warning", "ok", "unused"), "CUEMUX_TMUX_SOCKET",
		},
		"no bash": {
			func(t *testing.T, box *rig.Box) { only(t, box, "tmux", "zsh") },
			0, fmt.Sprintf(form, "ok", "warning", "ok", "ok", "unused"), "install bash",
		},
		"a noisy zshenv": {
			func(_ *testing.T, box *rig.Box) { box.Write(box.Home+"/.zshenv", "echo welcome") },
			0, fmt.Sprintf(form, "ok", "warning", "ok", "ok", "unused"), "welcome",
		},
		"a zshenv that exits": {
			func(_ *testing.T, box *rig.Box) { box.Write(box.Home+"/.zshenv", "exit 3") },
			1, fmt.Sprintf(form, "ok", "failed", "warning", "ok", "unused"), "look in ~/.zshenv",
		},
		"a file in the state folder's place": {
			func(_ *testing.T, box *rig.Box) { box.Write(box.State, "") },
			1, fmt.Sprintf(form, "failed", "ok", "ok", "warning", "unused"), "set CUEMUX_HOME",
		},
		"a database out of reach": {
			func(_ *testing.T, box *rig.Box) { box.Setenv("ALAN_DB_PATH", box.Write("file", "")+"/alan.db") },
			0, fmt.Sprintf(form, "ok", "ok", "ok", "warning", "unused"), "set ALAN_DB_PATH",
		},
		"a bad setting": {
			func(_ *testing.T, box *rig.Box) {
				box.Setenv("CUEMUX_MAX_LOG", "lots")
				box.Setenv("CUEMUX_BACKEND", "pty")
			},
			0, "settings warning, " + fmt.Sprintf(form, "ok", "ok", "unused", "ok", "unused"), "CUEMUX_MAX_LOG",
		},
		"automation denied": {
			func(_ *testing.T, box *rig.Box) { box.Mac().Fail(desktop.Faults{Denied: []string{desktop.ITerm}}) },
			0, fmt.Sprintf(form, "ok", "ok", "ok", "ok", "warning"), "turn on iTerm under",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			c.breakIt(t, box)
			diagnose(t, box, "", c.status, c.verdicts, c.remedy)
		})
	}
}

func TestDoctorTriesTheBridgeInAScratchTab(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	diagnose(t, box, "--iterm", 1, "iTerm2 failed", "CUEMUX_ITERM is off")
	mac := box.Mac()
	persons := mac.Window("cat")

	diagnose(t, box, "--iterm", 0, "iTerm2 ok, open ok, processes ok, crlf ok, keystroke ok, close ok")
	mac.Fail(desktop.Faults{NoAccessibility: true})
	diagnose(t, box, "--iterm", 1, "iTerm2 ok, open ok, processes ok, crlf ok, keystroke failed, close ok", "Accessibility, turn on")
	mac.Fail(desktop.Faults{NotRunning: true})
	diagnose(t, box, "--iterm", 1, "iTerm2 failed", "open iTerm2")

	if s := mac.State(); len(s.Sessions()) != 1 || len(s.Keys) != 1 || s.Launches != 0 || strings.TrimSpace(mac.Contents(persons)) != "" {
		t.Errorf("the doctor left %+v", s)
	}
}
