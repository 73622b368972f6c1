package commands

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestEachTextGetsItsOwnShell(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	const which = `; echo $0`
	expect(t, c.Zsh("a=(x y); echo ${a[1]}"+which), "y\nbash\n", 0)
	expect(t, c.Zsh("a=(x y); print ${a[1]}"+which), "x\nzsh\n", 0)
	expect(t, c.Zsh("a=(x y); echo ${a[1]}; echo *.none", rig.Args{"shell": "zsh"}), "x\nzsh:1: no matches found: *.none\n", 1)
	expect(t, c.Zsh("echo $ZSH_VERSION"+which, rig.Args{"shell": "bash"}), "\nbash\n", 0)
	unknown, _ := bare(box, box.Work, "bash", "-c", "--", "-x") // bash 3.2 names no line
	expect(t, c.Zsh("-x"), unknown, 127)
	box.Setenv("CUEMUX_SHELL", "zsh")
	c = box.Serve()
	expect(t, c.Zsh("a=(x y); echo ${a[1]}"+which), "x\nzsh\n", 0)
	expect(t, c.Zsh("true"+which, rig.Args{"shell": "bash"}), "bash\n", 0)
}

func TestWithoutBashZshRunsItsCode(t *testing.T) {
	box := quickBox(t)
	withOnly(t, box, "zsh")
	box.Settings("[environment]\nlogin = false\n") // or the system's files would bring their PATH
	box.Write("src/sub/a.go", "")
	r := box.Serve().Zsh(`a=(x y) img=shop w="1 2"; printf '<%s>' ${a[1]} $img:latest $w *.none =ls **/*.go; echo 'a\nb' $0`)
	expect(t, r, `<y><shop:latest><1><2><*.none><=ls><src/sub/a.go>a\nb zsh`+"\n", 0)
}

func TestAnOldBashGivesWayToANewerOne(t *testing.T) {
	box := quickBox(t)
	box.Write(box.Bin+"/bash", "#!/bin/sh\necho 'globstar: invalid shell option name' >&2; exit 2\n")
	box.Write("src/sub/a.go", "")
	expect(t, box.Serve().Zsh("echo **/*.go"), "src/sub/a.go\n", 0)
}

func TestNoProcessHasACommandsText(t *testing.T) {
	box := quickBox(t)
	c, marker := box.Serve(), fmt.Sprint("no-such-server-", os.Getpid())
	search := "pgrep -f " + marker + " && echo running"
	for _, shell := range []any{nil, "zsh", "sh"} {
		with := rig.Args{"shell": shell}
		c.Zsh("echo up; sleep 600; echo "+marker, with, rig.Args{"wait_for": "up"})
		c.Zsh("echo up | cat; (sleep 600; echo "+marker+") & wait", with, rig.Args{"wait_for": "up", "session": "s"})
		expect(t, c.Zsh(search, with), "", 1)
		expect(t, c.Zsh("pgrep -f "+marker, with, rig.Args{"session": "s"}), "", 1)
	}
	expect(t, c.Zsh("exec 2>/dev/null; set -x; "+search), "", 1)
	expect(t, c.Zsh("print -n; "+search), "", 1)
	expect(t, c.Zsh(search+" # "+strings.Repeat("long ", 40_000)), "", 1)
}

func TestAHugeCommandKeepsItsShellAndLineNumbers(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	line, _ := bare(box, box.Work, "bash", "-c", strings.Repeat("\n", 10_002)+"echo $LINENO") // bash 3.2 counts from 0
	padding := ": <<'E'\n" + strings.Repeat("print ${(U)x} is only text here\n", 10_000) + "E\n"
	r := c.Zsh(padding + "a=(x y); echo ${a[1]} $LINENO; false | true")
	if expect(t, r, "y "+line, 0); r.Fields["pipestatus"] != "1,0" {
		t.Errorf("got %v", r.Fields)
	}
	expect(t, c.Zsh(padding+"x=a; echo ${(U)x}"), "A\n", 0)
}

func TestThePersonsBashEnvIsRead(t *testing.T) {
	box := quickBox(t)
	box.Setenv("BASH_ENV", box.Write("start", "own() { echo own; }\n"))
	c := box.Serve()
	for _, command := range []string{"own; bash -c own", "own | cat; bash -c own"} {
		expect(t, c.Zsh(command), "own\nown\n", 0)
	}
}

const zshFunctions = `
typeset -a colours=(red green)
first() { local -a words=("$@"); print -r -- ${(U)words[1]} $colours[1] }
enter() { mkdir -p $1 && cd $1; export PLACE=${1:t}$'\n'2; unset GONE; REPLY="in $where"; return 3 }
shout() { local line; while read -r line; do print -r -- ${(U)line}; done }
workon() { export ENV_NAME=$1; leave() { unset ENV_NAME } }
compgen() { print wrong }
alias plain='print -l *(.)'
`

func TestZshFunctionsServeBashCode(t *testing.T) {
	box := quickBox(t)
	box.Setenv("SHELL", rig.Need(t, "zsh"))
	box.Setenv("GONE", "here")
	box.Write(box.Home+"/.zshrc", zshFunctions)
	box.Write("f", "")
	c, in := box.Serve(), rig.Args{"session": "s"}
	for command, want := range map[string]string{
		"first a b":                                    "A red\n",
		"first '~'; first =ls; true $x":                "~ red\n=LS red\n",
		`a=(x "it's y"); first "${a[1]}"; echo 'a\nb'`: "IT'S Y red\n" + `a\nb` + "\n",
		`set -eu; IFS=:; echo "$(first '')" | shout; plain | shout; compgen -W ok`:               "RED\nF\nok\n",
		`where=there; enter "a/b c"; echo $? "${PWD##*/}" "$REPLY" ${GONE-gone}; printenv PLACE`: "3 b c in there gone\nb c\n2\n",
		`for w in a b; do first $w > $w.out & done; wait; cat ?.out; rm ?.out`:                   "A red\nB red\n",
		"workon ml && printenv ENV_NAME && leave && echo left":                                   "ml\nleft\n",
	} {
		if r := c.Zsh(command); r.Output != want || r.Notes != "" && !strings.HasPrefix(r.Notes, "[files: created a/") {
			t.Errorf("%s\n got %q %s\nwant %q", command, r.Output, r.Notes, want)
		}
	}
	expect(t, c.Zsh("workon ml", in), "", 0)
	expect(t, c.Zsh("echo $0 $ENV_NAME; leave; echo ${ENV_NAME-none}", in), "bash ml\nnone\n", 0)
	expect(t, c.Zsh("print ${ENV_NAME-none}", in), "none\n", 0)
}

func TestBashFunctionsServeZshCode(t *testing.T) {
	rig.SkipThroughHost(t, "the bash that sshd starts reads .bashrc before cuemux does")
	box := quickBox(t)
	box.Setenv("SHELL", rig.Need(t, "bash"))
	box.Write(box.Home+"/.bashrc", `pick() { local a=("$@"); echo "${a[1]}"; cd /; export PICKED=yes; }; alias two='pick one'`+"\n")
	expect(t, box.Serve().Zsh("a=(x y); two $a[1]; print $PWD $PICKED"), "x\n/ yes\n", 0)
}

func TestASessionGoesBetweenTheShells(t *testing.T) {
	box := quickBox(t)
	box.Write("sub/f", "")
	c, in := box.Serve(), rig.Args{"session": "s"}
	expect(t, c.Zsh(`cd sub; export A=$'it\'s\n1'; plain=p; list=(x 'y z'); typeset -A map=(k v); up() { print -r -- ${(U)1} $plain }`, in), "", 0)
	expect(t, c.Zsh(`ls; printenv A; echo $0 $plain "${list[1]}" ${map[k]}; up ${list[0]}`, in), "f\nit's\n1\nbash p y z v\nX p\n", 0)
	expect(t, c.Zsh(`cd ..; unset A; export B='$b'; path=/none status=1 list=('a "[1]=' $'b\nc'); second() { local a=("$@"); echo ${a[1]}; }`, in), "", 0)
	expect(t, c.Zsh(`ls; print -r -- ${A-unset} $B $list[1] $list[2]; second x y; cd -; ls`, in), "sub\nunset $b a \"[1]= b\nc\ny\nf\n", 0)
	expect(t, c.Zsh(`ls; echo "$B"`, in, rig.Args{"shell": "sh"}), "f\n$b\n", 0)
	expect(t, c.Zsh(`echo $path; unset -f up`, in), "/none\n", 0)
	expect(t, c.Zsh(`print $+functions[up]`, in), "0\n", 0)
}

func TestASlowCommandDoesNotUndoALaterOne(t *testing.T) {
	box := quickBox(t)
	box.Write("early/f", "")
	box.Write("late/f", "")
	c := box.Serve()
	for i, first := range []string{"true", "cd early; export A=early"} {
		in, file := rig.Args{"session": fmt.Sprint("s", i)}, fmt.Sprint(box.Work, "/go", i)
		slow := c.Zsh(first+"; B=slow; echo up; "+gate(file), in, rig.Args{"wait_for": "up"})
		expect(t, c.Zsh("cd late; export A=late", in), "", 0)
		open(box, file)
		expect(t, c.Poll(slow.ID), "", 0)
		expect(t, c.Zsh("echo ${PWD##*/} $A $B", in), "late late slow\n", 0)
	}
}

func TestAnExpiredSessionIsRefusedOnce(t *testing.T) {
	box := quickBox(t)
	box.Write("web/build", "")
	box.Write("build", "")
	c, in := box.Serve(), rig.Args{"session": "s"}
	expect(t, c.Zsh("cd web; A=1", in), "", 0)
	for range 2 {
		if out, err := box.Command(box.Cuemux, "clean", "--all").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	contains(t, c.Fails("zsh", rig.Args{"command": "rm build", "session": "s"}), "has expired", "nothing was run")
	expect(t, c.Zsh("ls . web; echo ${A-unset}", in), ".:\nbuild\nweb\n\nweb:\nbuild\nunset\n", 0)
}

func TestAProgramThatHandlesCtrlCGivesItsOwnStatus(t *testing.T) {
	box := quickBox(t)
	box.Write("handles", "trap 'exit 0' INT; echo up; while :; do sleep 0.05; done")
	c := box.Serve()
	for _, shell := range []any{nil, "zsh"} {
		for command, want := range map[string]string{
			"true; sh handles": "0", "A=1\ncd .; false || sh handles": "0",
			"sh -c 'echo up; exec sleep 600'; touch went-on": "130", "echo up; while :; do :; done": "130", "echo up; read line": "130",
			`touch went-on$(echo up >&2; exec sleep 600)`: "130",
		} {
			r := c.Zsh(command, rig.Args{"session": "s", "shell": shell, "wait_for": "up"})
			c.Text("zsh_send", rig.Args{"task_id": r.ID, "keys": []string{"C-c"}, "wait": 0})
			if got := c.Poll(r.ID).Fields["exit"]; got != want {
				t.Errorf("%v, %s: exit %q, want %s", shell, command, got, want)
			}
		}
	}
	expect(t, c.Zsh("ls"), "handles\n", 0)
}

func TestNothingOfTheStartUpFilesOutlivesAKilledServer(t *testing.T) {
	rig.LinuxOnly(t, "macOS hides the environment of its ssh-agent")
	rig.SkipThroughHost(t, "a host's server outlives its link")
	rig.Need(t, "ssh-agent")
	for name, rest := range map[string]string{"loops at a question": "until read answer; do sleep 0.02; done", "finishes": ""} {
		t.Run(name, func(t *testing.T) {
			box := quickBox(t)
			box.Setenv("SHELL", rig.Need(t, "zsh"))
			box.Write(box.Home+"/.zshrc", "eval $(ssh-agent -s)\nsleep 600 &!\necho $! $SSH_AGENT_PID > p; mv p pids\n"+rest)
			c := box.Serve()
			if rest == "" {
				expect(t, c.Zsh("ssh-add -l"), "The agent has no identities.\n", 1)
			}
			waitForFile(t, box, "pids")
			pids, _ := os.ReadFile(box.Work + "/pids")
			started := identities(t, string(pids))
			for _, p := range proc.Descendants(c.Cmd.Process.Pid) {
				if p.Name == "zsh" {
					started = append(started, p.Identity())
				}
			}
			c.Kill()
			rig.Eventually(t, func() error { return allGone(started) })
		})
	}
}

func TestASessionWithManyVariables(t *testing.T) {
	box := quickBox(t)
	env := make([]string, 10_000)
	for i := range env {
		env[i] = fmt.Sprintf("V%d=value %d", i, i)
	}
	c, in := box.Serve(), rig.Args{"session": "s", "env": env}
	expect(t, c.Zsh("export A=$V9999", in), "", 0)
	expect(t, c.Zsh("echo $A ${V1-unset}", rig.Args{"session": "s"}), "value 9999 unset\n", 0)
}

func TestAWorkersCommandGetsItsOwnShellToo(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for label, use := range map[string]string{"bash": "echo ${a[0]}", "zsh": "print $a[1]"} {
		c.Text("tabs_spawn", rig.Args{"label": label, "command": "a=(x y); " + use + " > f; mv f " + label + "; exec cat"})
		waitForFile(t, box, label)
		expect(t, c.Zsh("cat "+label), "x\n", 0)
	}
}
