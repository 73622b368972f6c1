package commands

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestReturnsAndEscapesThatAreDataShow(t *testing.T) {
	box := quickBox(t)
	box.Write("people.csv", "name,age\r\nann,30\r\n")
	box.Write("old.txt", "one\rtwo\rthree\r")
	box.Write("colours.sh", "RED=\"\x1b[31m\"\n")
	c := box.Serve()
	expect(t, c.Zsh("git init -q; echo a >f; git add f; printf 'a\\r\\n' >f"), "", 0)
	for _, pty := range []bool{false, true} {
		run := func(command string) rig.Reply { return c.Zsh(command, rig.Args{"pty": pty}) }
		expect(t, run(`awk -F, '{print $2, $1}' people.csv`), "age␍ name\n30␍ ann\n", 0)
		expect(t, run("cat people.csv"), "name,age\nann,30\n", 0)
		expect(t, run("cat old.txt"), "one␍two␍three␍\n", 0)
		contains(t, run("git diff").Output, "\n-a\n+a␍\n")
		expect(t, run("grep --color=always ann people.csv"), "ann,30\n", 0)
	}
	expect(t, c.Zsh("cat colours.sh"), "RED=\"␛[31m\"\n", 0)
}

func TestGitsOwnProgressCollapses(t *testing.T) {
	c := quickBox(t).Serve()
	expect(t, c.Zsh("git init -q a; (cd a; touch $(seq 300); git add .; git -c user.name=A -c user.email=a@example.test commit -qm all)"), "", 0)
	r := c.Zsh("git clone --progress --no-local a copy")
	contains(t, r.Output, "100%")
	lacks(t, r.Output, "␍")
	lacks(t, r.Output, " 50%")
}

func TestAQuestionOnTheTerminalFollowsTheOutputBeforeIt(t *testing.T) {
	c := quickBox(t).Serve()
	for range 20 {
		expect(t, c.Zsh("echo first; echo second >/dev/tty"), "first\nsecond\n", 0)
	}
}

func TestAFullScreenProgramWithoutATerminalIsToldOfPTY(t *testing.T) {
	rig.Need(t, "nano")
	c := quickBox(t).Serve()
	contains(t, inState(t, c.Zsh("nano f"), "RUNNING").Notes, "pty=true")
	r := inState(t, c.Zsh("nano g", rig.Args{"pty": true}), "RUNNING")
	send(t, c, r.ID, rig.Args{"keys": []string{"h", "i", "C-o", "Enter", "C-x"}})
	inState(t, c.Poll(r.ID), "COMPLETED")
	expect(t, c.Zsh("cat g"), "hi\n", 0)
}

func TestADeathBySignalIsNamed(t *testing.T) {
	box := quickBox(t)
	box.Write("crash", "#!/bin/sh\nkill -$1 $$\n")
	c := box.Serve()
	for command, want := range map[string]string{
		"./crash SEGV":         " exit=139 SIGSEGV]",
		"true; ./crash KILL":   " exit=137 SIGKILL]",
		"true | ./crash ABRT":  " exit=134 SIGABRT pipestatus=0,134]",
		"exec ./crash HUP":     " exit=129 SIGHUP]",
		"exit 139":             " exit=139]",
		"git log --no-such -h": " exit=12",
	} {
		text := c.Text("zsh", rig.Args{"command": command})
		if contains(t, text, want); want == " exit=12" {
			lacks(t, text, "SIG")
		}
	}
	contains(t, c.Zsh("./crash SEGV; echo done").Output, "Segmentation fault", "done\n")
	expect(t, c.Zsh("./crash SEGV; false; print ${(U):-done}"), "zsh: a command died of SIGSEGV\nDONE\n", 0)
}
