package commands

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestASessionCarriesStateAndSurvivesAnything(t *testing.T) {
	for _, shell := range []string{"zsh", "bash"} {
		t.Run(shell, func(t *testing.T) {
			rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
				box.Setenv("CUEMUX_SHELL", shell)
				box.Setenv("GIVEN", "given")
				box.Write("sub dir/f", "")
				c, in := box.Serve(), rig.Args{"session": "../a b"}
				expect(t, c.Zsh(`cd 'sub dir'; export A=$'x\ny'; b=(1 '2 3'); f() { echo f$1; }; alias g='echo g'; unset GIVEN; PATH=/x:$PATH`, in), "", 0)
				check := func() {
					t.Helper()
					expect(t, c.Zsh(`ls; printenv A; printf '<%s>' "${b[@]}"; f 1; g; echo "${GIVEN-none} ${PATH%%:*}"`, in), "f\nx\ny\n<1><2 3>f1\ng\nnone /x\n", 0)
				}
				check()
				expect(t, c.Zsh("C=1; exit 3", in), "", 3)
				expect(t, c.Zsh("D=2; set -e; false; D=no", in), "", 1)
				expect(t, c.Zsh("E=3; exec true", in), "", 0)
				c.Text("zsh_kill", rig.Args{"task_id": c.Zsh("sleep 600", in, rig.Args{"yield_after": 0}).ID})
				c.Kill()
				c = box.Serve()
				check()
				expect(t, c.Zsh("echo $C$D$E $A", in, rig.Args{"env": "A=once"}), "12 once\n", 0)
				check()
				expect(t, c.Zsh("echo ${A-unset}; pwd"), "unset\n"+box.Work+"\n", 0)
			})
		})
	}
}

func TestAVirtualEnvironmentHolds(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c, in := box.Serve(), rig.Args{"session": "py"}
	before := c.Zsh("echo $PATH", in).Output
	expect(t, c.Zsh(rig.Python(t)+" -m venv --without-pip venv && source venv/bin/activate", in), "", 0)
	expect(t, c.Zsh("which python", in), box.Work+"/venv/bin/python\n", 0)
	expect(t, c.Zsh("deactivate", in), "", 0)
	expect(t, c.Zsh("echo $PATH$VIRTUAL_ENV; declare -f deactivate", in), before, 1)
}

func TestAnyShellThatIsInstalledServes(t *testing.T) {
	for shell, programs := range map[string][]string{"bash": {"bash"}, "zsh": {"zsh"}, "sh": nil} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			withOnly(t, box, programs...)
			box.Settings("[environment]\nlogin = false\n") // or the system's files would bring their PATH
			c, in := box.Serve(), rig.Args{"session": "s"}
			r := c.Zsh(`cd /; export A="it's"; echo $0`, in)
			expect(t, r, shell+"\n", 0)
			switch shell {
			case "sh":
				contains(t, r.Notes, "neither bash nor zsh is installed", box.Bin+"/sh")
			case "bash":
				lacks(t, r.Notes, "zsh")
				contains(t, c.Zsh("print a").Notes, "zsh is not installed", box.Bin+"/bash")
			}
			expect(t, c.Zsh("echo $A $PWD", in), "it's /\n", 0)
			if got := c.Zsh("false | true").Fields["pipestatus"]; shell == "bash" && got != "1,0" {
				t.Errorf("pipestatus=%s", got)
			}
		})
	}
}

func TestASessionKeepsReadOnlyAndSpecialVariables(t *testing.T) {
	t.Parallel()
	c, in := rig.New(t).Serve(), rig.Args{"session": "s"}
	expect(t, c.Zsh("readonly R=1; export K=2 HISTSIZE=77", in), "", 0)
	expect(t, c.Zsh("readonly K", in), "", 0)
	expect(t, c.Zsh("echo $R $K; printenv HISTSIZE", in), "1 2\n77\n", 0)
}

func TestCtrlCInASessionEndsWhatItWouldWithout(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write("serve", "trap 'exit 7' INT; echo up; while :; do sleep 0.05; done")
	c := box.Serve()
	c.Zsh("spin() { echo up; while :; do sleep 0.05; done; }", rig.Args{"session": "s"})
	for command, want := range map[string]string{
		"sh serve": "7", `cd . && X="a|b" sh serve`: "7", "sh -c 'echo up; exec sleep 600' && sh serve": "130",
		"spin": "130", "echo up; while :; do sleep 0.05; done": "130",
	} {
		r := c.Zsh(command, rig.Args{"session": "s", "wait_for": "up"})
		c.Text("zsh_send", rig.Args{"task_id": r.ID, "keys": []string{"C-c"}})
		if got := c.Poll(r.ID).Fields["exit"]; got != want {
			t.Errorf("%s: exit %q, want %s", command, got, want)
		}
	}
}

func TestABashSessionCarriesExtglobFunctionsExportsAndSurvivesTraps(t *testing.T) {
	c, in := quickBox(t).Serve(), rig.Args{"session": "s"}
	expect(t, c.Zsh("shopt -s extglob\nkind() { case $1 in +([0-9])) echo number;; esac; }\nhi() { echo hi; }; export -f hi; A=1", in, rig.Args{"shell": "bash"}), "", 0)
	expect(t, c.Zsh("kind 12; bash -c hi; echo $A $0", in), "number\nhi\n1 bash\n", 0)
	expect(t, c.Zsh(`set -e; trap 'echo "bye $?"' EXIT; B=2; (trap 'echo inner' EXIT); exit 4`, in), "inner\nbye 4\n", 4)
	expect(t, c.Zsh(`trap 'exit 9' INT EXIT; C=3`, in), "", 9)
	expect(t, c.Zsh(`trap 'echo no' 0; D=4; trap - EXIT`, in), "", 0)
	r := c.Zsh("echo $B$C$D", in)
	expect(t, r, "234\n", 0)
	lacks(t, r.Notes, "earlier state")
	expect(t, c.Zsh("print $B; kind 12", in), "2\nnumber\n", 0)
}

func TestASessionRemembersThePreviousFolder(t *testing.T) {
	box := quickBox(t)
	box.Write("a b/f", "")
	c := box.Serve()
	for _, shell := range []string{"zsh", "bash", "sh"} {
		in := rig.Args{"session": shell, "shell": shell}
		expect(t, c.Zsh("cd 'a b'; cd /", in), "", 0)
		expect(t, c.Zsh("pwd", in), "/\n", 0)
		expect(t, c.Zsh("cd - >/dev/null; pwd", in), box.Work+"/a b\n", 0)
		expect(t, c.Zsh("cd - >/dev/null; pwd", in), "/\n", 0)
	}
}

func TestANoteOnWhatALoneShellWouldLose(t *testing.T) {
	c := quickBox(t).Serve()
	contains(t, c.Zsh("cd / && export A=1").Notes, "changes nothing for the next")
	lacks(t, c.Zsh("cd /", rig.Args{"session": "s"}).Notes, "changes nothing")
}

func TestBashUnderSSHReadsNoBashrcAndKeepsItsSession(t *testing.T) {
	box := quickBox(t)
	box.Setenv("SSH_CLIENT", "127.0.0.1 50000 22")
	box.Setenv("SHLVL", "0")
	box.Write(box.Home+"/.bashrc", "echo Welcome\n")
	c, in := box.Serve(), rig.Args{"session": "s", "shell": "bash"}
	expect(t, c.Zsh("cd /; A=1", in), "", 0)
	expect(t, c.Zsh("echo $A $PWD", in), "1 /\n", 0)
	if got := c.Zsh("false | true", rig.Args{"shell": "bash"}).Fields["pipestatus"]; got != "1,0" {
		t.Errorf("pipestatus is %q", got)
	}
}

func TestASessionsBashHasThePersonsLocale(t *testing.T) {
	rig.LinuxOnly(t, "C.UTF-8")
	box := quickBox(t)
	box.Setenv("LANG", "C.UTF-8")
	c := agent(box)
	for range 2 {
		expect(t, c.Zsh(`x=é; echo ${#x} ${LC_ALL-unset}; env | grep -c ^LC_ALL`, rig.Args{"session": "s"}), "1 unset\n0\n", 1)
	}
	c.Zsh("export LC_ALL=C", rig.Args{"session": "s"})
	expect(t, c.Zsh(`x=é; echo ${#x} $LC_ALL`, rig.Args{"session": "s"}), "2 C\n", 0)
}
