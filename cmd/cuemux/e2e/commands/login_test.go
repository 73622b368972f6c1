package commands

import (
	"net"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// personsRC is valid in zsh and bash. It prints, asks, and hides programs, as real ones do.
const personsRC = `echo Welcome; printf 'Update now? [Y/n] '; read answer
export FROM_RC=rc SHARED=rc
TOOL_HOME=/opt/tool
_tool_use() { export PATH="$TOOL_HOME/$1:$PATH"; }
tool() { local verb=$1; shift; _tool_"$verb" "$@"; }
conda() { export CONDA_ENV=$2; }
rm() { echo refused; }
cd() { echo moved; }
alias ls='echo wrong' hello="echo 'hi there'" use='tool use'
sleep 600 &
`

func TestCommandsGetThePersonsEnvironment(t *testing.T) {
	for shell, files := range map[string][2]string{"zsh": {".zprofile", ".zshrc"}, "bash": {".bash_profile", ".bashrc"}} {
		t.Run(shell, func(t *testing.T) {
			if shell == "bash" {
				rig.SkipThroughHost(t, "the bash that sshd starts reads .bashrc before cuemux does")
			}
			box := quickBox(t)
			box.Setenv("SHELL", rig.Need(t, shell))
			box.Setenv("SHARED", "server")
			box.Setenv("LANG", "")
			box.Write(box.Home+"/"+files[0], `export PATH="$HOME/own:$PATH"`+"\n")
			box.Write(box.Home+"/"+files[1], personsRC)
			box.Write(box.Home+"/own/mine", "#!/bin/sh\necho mine\n")
			box.Write(box.Home+"/own/both", "#!/bin/sh\necho login\n")
			box.Write(box.Home+"/own/conda", "#!/bin/sh\nexit 1\n")
			box.Write(box.Bin+"/both", "#!/bin/sh\necho server\n")
			box.Write("sub/f", "")
			c, in := agent(box), rig.Args{"session": "s"}
			r := c.Zsh("mine; both; echo $FROM_RC $SHARED ${LANG#*.}; hello; cd sub; ls; rm f")
			expect(t, r, "mine\nserver\nrc server UTF-8\nhi there\nf\n", 0)
			if !strings.HasPrefix(r.Notes, "[files: deleted sub/f;") || strings.Contains(r.Notes, "\n") {
				t.Errorf("notes: %s", r.Notes)
			}
			expect(t, c.Zsh("use 20 && conda activate ml", in), "", 0)
			expect(t, c.Zsh("echo ${PATH%%:*} $CONDA_ENV", in), "/opt/tool/20 ml\n", 0)
			expect(t, c.Zsh("hello", rig.Args{"shell": "bash"}), "hi there\n", 0)
			expect(t, c.Zsh("tool use 1; echo ${PATH%%:*}", rig.Args{"shell": "bash"}), "/opt/tool/1\n", 0)
			contains(t, c.Zsh("f=tool; $f use 1").Notes, "tool is one of the person's functions")
			box.Settings("[environment]\nlogin = false\n")
			expect(t, c.Zsh("echo ${FROM_RC-none}"), "none\n", 0)
		})
	}
}

// An interactive login bash 3.2 does that by itself.
func TestAStartUpFileMayCloseBashsLowDescriptors(t *testing.T) {
	box := quickBox(t)
	box.Setenv("SHELL", rig.Need(t, "bash"))
	box.Write(box.Home+"/.bash_profile", `for fd in {3..19}; do eval "exec $fd>&-"; done; export FROM_FILE=yes`+"\n")
	expect(t, box.Serve().Zsh("echo $FROM_FILE"), "yes\n", 0)
}

func TestFishGivesItsVariables(t *testing.T) {
	box := quickBox(t)
	box.Setenv("SHELL", rig.Need(t, "fish"))
	box.Write(box.Home+"/.local/share/fish/generated_completions/none", "") // or fish would index the manual
	box.Write(box.Home+"/.config/fish/config.fish", "set -gx FROM_FISH a=b\n")
	expect(t, agent(box).Zsh("echo $FROM_FISH"), "a=b\n", 0)
}

func TestAStartUpFileThatNeverFinishesCostsOneWaitAndANote(t *testing.T) {
	for name, rc := range map[string]string{"slow": "sleep 600", "replaces the shell": "exec cat"} {
		t.Run(name, func(t *testing.T) {
			box := quickBox(t)
			box.Setenv("SHELL", rig.Need(t, "zsh"))
			box.Write(box.Home+"/.zprofile", "export FROM_PROFILE=yes\n")
			box.Write(box.Home+"/.zshrc", rc)
			c := agent(box)
			r := c.Zsh("echo $FROM_PROFILE")
			expect(t, r, "yes\n", 0)
			contains(t, r.Notes, "interactive start-up file of zsh did not finish", "CUEMUX_LOGIN")
			lacks(t, c.Zsh("true").Notes, "start-up")
		})
	}
}

func TestAnAllowedEnvrcApplies(t *testing.T) {
	box := quickBox(t)
	rig.Need(t, "direnv")
	box.Write("app/.envrc", "export STAGE=one\nwatch_file more\nsource_env_if_exists more\n")
	box.Write("app/src/f", "")
	c, inside := agent(box), rig.Args{"cwd": "app/src"}
	const show = "echo ${STAGE-none}"
	r := c.Zsh(show, inside)
	expect(t, r, "none\n", 0)
	contains(t, r.Notes, ".envrc was not applied", "direnv allow")
	expect(t, c.Zsh("direnv allow app"), "", 0)
	expect(t, c.Zsh(show, inside), "one\n", 0)
	expect(t, c.Zsh(show), "none\n", 0)
	box.Write("app/more", "export STAGE=two\n")
	expect(t, c.Zsh(show, inside), "two\n", 0)
	expect(t, c.Zsh("direnv deny app"), "", 0)
	expect(t, c.Zsh(show, inside), "none\n", 0)
}

func TestAnSSHAgentThatOnlyTmuxKnowsIsFound(t *testing.T) {
	box := quickBox(t)
	socket := box.Root + "/agent"
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	box.Tmux("-f", os.DevNull, "new-session", "-d", "-s", "own", "sleep 600", ";", "set-environment", "-t", "own", "SSH_AUTH_SOCK", socket)
	box.Setenv("SSH_AUTH_SOCK", box.Root+"/stale")
	expect(t, agent(box).Zsh("echo $SSH_AUTH_SOCK"), socket+"\n", 0)
}

func TestVariablesThatNameATerminalNameTheTasks(t *testing.T) {
	box := quickBox(t)
	for name, value := range map[string]string{"GPG_TTY": "/dev/null", "SSH_TTY": "/dev/null", "COLUMNS": "7"} {
		box.Setenv(name, value)
	}
	c := box.Serve()
	expect(t, c.Zsh("[[ $GPG_TTY == $(tty) && $SSH_TTY == $GPG_TTY && $(printenv COLUMNS) != 7 ]]", rig.Args{"pty": true}), "", 0)
	expect(t, c.Zsh("echo $GPG_TTY", rig.Args{"env": "GPG_TTY=mine"}), "mine\n", 0)
}
