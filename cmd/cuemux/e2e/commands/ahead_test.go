package commands

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

// On Linux a runner starts a bash ahead of the next command. No command may be able to tell.

func needsShellsAhead(t *testing.T) {
	rig.LinuxOnly(t, "no shell is started ahead")
	rig.SkipThroughHost(t, "the shells are in another sandbox")
}

// shellsAhead waits until each runner has a shell that waits for the next command.
func shellsAhead(t *testing.T, box *rig.Box) (shells []proc.Identity) {
	t.Helper()
	rig.Eventually(t, func() error {
		shells = nil
		for _, runner := range box.Runners() {
			children := proc.Descendants(runner.PID)
			if len(children) != 1 || !strings.Contains(proc.Getenv(children[0].PID, "__0"), "/dev/fd/3") {
				return fmt.Errorf("runner %d has %v", runner.PID, children)
			}
			shells = append(shells, children[0].Identity())
		}
		if shells == nil {
			return errors.New("there is no runner")
		}
		return nil
	})
	return shells
}

// ranIn reports whether the last command, which started with notePID, ran in one of these shells.
func ranIn(box *rig.Box, shells []proc.Identity) bool {
	pid, _ := os.ReadFile(box.Home + "/pid")
	return slices.ContainsFunc(shells, func(shell proc.Identity) bool { return fmt.Sprintln(shell.PID) == string(pid) })
}

// inShellAhead runs a command until a shell started ahead has taken it, since an idle runner may expire at any time.
func inShellAhead(t *testing.T, box *rig.Box, run func() rig.Reply) (r rig.Reply) {
	t.Helper()
	rig.Eventually(t, func() error {
		shells := shellsAhead(t, box)
		if r = run(); !ranIn(box, shells) {
			return fmt.Errorf("it ran in none of %v: %s", shells, r.Output)
		}
		return nil
	})
	return r
}

const notePID = "echo $$ >|~/pid; "

func TestAShellStartedAheadIsLikeAFreshOne(t *testing.T) {
	needsShellsAhead(t)
	const facts = notePID + `pwd; declare -p OLDPWD PWD SHLVL; echo "$- $0 $# $LINENO $(umask) $((SECONDS < 5))"; shopt -p; set +o; trap -p; compgen -v | grep -v '^_$'
		env | grep -v '^GPG_TTY=' | sed "s/$CUEMUX_TASK/ID/"; [ $GPG_TTY = $(tty) ] && echo tty; ls /proc/self/fd; grep '^Sig[BI]' /proc/self/status
		read -r _ _ _ _ group _ _ foreground _ </proc/$$/stat; echo $((group == $$)) $((foreground == $$)); stty size; pgrep -f 'dev|fd|exec|exit' | grep -x $$; nosuchprogram`
	for name, oldPWD := range map[string]string{"with OLDPWD": "/usr", "without": ""} {
		t.Run(name, func(t *testing.T) {
			rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
				if oldPWD != "" {
					box.Setenv("OLDPWD", oldPWD)
				}
				box.Write("it's a \"folder\"\n$x/f", "")
				in := rig.Args{"cwd": "it's a \"folder\"\n$x"}
				c := box.Serve()
				fresh := c.Zsh(facts, in)
				contains(t, fresh.Output, "tty\n", "1 1\n", "CUEMUX_TASK=ID\n")
				expect(t, inShellAhead(t, box, func() rig.Reply { return c.Zsh(facts, in) }), fresh.Output, 127)
			})
		})
	}
}

func TestBashCodeMeansTheSameInAShellStartedAhead(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	c, dir := agent(box), box.Work+"/tree"
	c.Zsh("true")
	ranAhead := 0
	for _, command := range append(corpus(t, "bash.txt", 200), "printf %q '\x01\x7f\té\\'") {
		command = notePID + "exec </dev/null; " + command
		plantTree(t, box, dir)
		want, exit := bare(box, dir, "bash", "-O", "globstar", "-c", command)
		wantFiles := filesIn(dir)
		plantTree(t, box, dir)
		shells := shellsAhead(t, box)
		r := c.Zsh(command, rig.Args{"cwd": dir})
		if ranIn(box, shells) {
			ranAhead++
		}
		if r.Output != want || r.Fields["exit"] != strconv.Itoa(exit) || !maps.Equal(filesIn(dir), wantFiles) {
			t.Errorf("%s\n got %s %.400q\nwant %d %.400q", command, r.Fields["exit"], r.Output, exit, want)
		}
	}
	if ranAhead < 200 { // Those that trace themselves must be their shell's argument.
		t.Errorf("only %d commands ran in a shell started ahead", ranAhead)
	}
}

func TestACommandThatTheWaitingShellDoesNotFitGetsItsOwn(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	c := agent(box)
	hook := box.Write("hook", "hooked=yes\n")
	for _, test := range []struct {
		command, want string
		args          rig.Args
	}{
		{"echo $X; :", "1\n", rig.Args{"env": []string{"X=1"}}},
		{"echo $hooked; :", "yes\n", rig.Args{"env": []string{"BASH_ENV=" + hook}}},
		{"cat; :", "given\n", rig.Args{"stdin": "given"}},
		{"[ -t 1 ] && echo terminal", "terminal\n", rig.Args{"pty": true}},
		{"print ${(U):-x}", "X\n", nil},
		{": " + strings.Repeat("long", 2000) + "; echo end", "end\n", nil},
		{"basename a/b", "b\n", nil},
	} {
		c.Zsh("true")
		shellsAhead(t, box)
		r := c.Zsh(test.command, test.args)
		expect(t, r, test.want, 0)
		lacks(t, r.Notes, "still run", "pid")
	}
}

func TestAWaitingShellHoldsNoFolderAndMayBeKilled(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	c := agent(box)
	c.Zsh("true")
	shells := shellsAhead(t, box)
	for _, shell := range shells {
		if folder, err := os.Readlink(proc.Folder(shell.PID)); err == nil && folder != "/" {
			t.Errorf("it waits in %s", folder)
		}
		_ = shell.Signal(syscall.SIGKILL)
	}
	rig.Eventually(t, func() error { return allGone(shells) })
	r := c.Zsh("echo once >>runs; cat runs")
	expect(t, r, "once\n", 0)
	lacks(t, r.Notes, "SIGKILL")
}

func TestAWaitingShellEndsWithItsServer(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	c := agent(box)
	c.Zsh("true")
	shells := shellsAhead(t, box)
	c.Kill()
	rig.Eventually(t, func() error { return allGone(shells) })
}

func TestSubshellsOfAShellStartedAheadEndWithALostTask(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	c := agent(box)
	c.Zsh("true")
	r := inShellAhead(t, box, func() rig.Reply {
		return c.Zsh(notePID+`trap '' HUP; mkfifo f$$; (read <f$$) & echo $PPID $$ $!; wait`, rig.Args{"wait_for": `\d\n`})
	})
	ids := identities(t, r.Output)
	if len(ids) != 3 {
		t.Fatalf("got %q", r.Output)
	}
	_ = ids[0].Signal(syscall.SIGKILL)
	inState(t, c.Poll(r.ID), "ERROR")
	rig.Eventually(t, func() error { return allGone(ids) })
}

func TestAWrapperNamedBashStartsInTheCommandsFolder(t *testing.T) {
	needsShellsAhead(t)
	box := quickBox(t)
	box.Write("mark", "project\n")
	script := "#!/bin/sh\nexport MARK=$(cat mark)\nexec " + rig.Need(t, "bash") + ` "$@"` + "\n"
	if err := box.Command("sh", "-c", `printf %s "$1" >"$0" && chmod 755 "$0"`, box.Bin+"/bash", script).Run(); err != nil {
		t.Fatal(err)
	}
	c := agent(box)
	for i := range 3 { // Each stays live, so the next gets a spare, which has been told what to expect.
		r := c.Zsh(`echo "$MARK."; `+gate("done"), rig.Args{"wait_for": `\.\n`})
		if r.Output != "project.\n" {
			t.Errorf("got %q", r.Output)
		}
		rig.Eventually(t, func() error {
			if runners := len(box.Runners()); runners < i+2 {
				return fmt.Errorf("%d runners", runners)
			}
			return nil
		})
	}
}

func TestTheSparesShellIsStartedAgainAfterALongCommand(t *testing.T) {
	needsShellsAhead(t)
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	long := c.Zsh(gate("done"), atOnce)
	var early []proc.Identity
	rig.Eventually(t, func() error {
		for _, p := range box.Processes() {
			if strings.Contains(proc.Getenv(p.PID, "__0"), "/dev/fd/3") {
				early = append(early, p.Identity())
			}
		}
		if early == nil {
			return errors.New("no shell waits")
		}
		return nil
	})
	open(box, "done")
	inState(t, c.Poll(long.ID), "COMPLETED")
	if c.Zsh(notePID + ":"); ranIn(box, early) {
		t.Error("it ran in a shell that started before the last command ended")
	}
}
