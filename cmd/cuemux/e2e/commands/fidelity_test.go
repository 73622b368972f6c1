package commands

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// expectAsPlain compares a command with a bare run of it. zsh is asked for, and bash is what such text gets.
func expectAsPlain(t *testing.T, box *rig.Box, c *rig.Client, shell, command string, more ...rig.Args) {
	t.Helper()
	out, exit := bare(box, box.Work, shell, "-c", command)
	if shell == "zsh" {
		more = append(more, rig.Args{"shell": shell})
	}
	if expect(t, c.Zsh(command, more...), out, exit); t.Failed() {
		t.Fatalf("for %q in %s", command, shell)
	}
}

func TestAwkwardCommandsRunAsInPlainZsh(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Write(box.Home+"/.zshenv", "greet() { echo hello $1 }\n")
		c := box.Serve()
		for i, command := range []string{
			`echo 'a != b' "go!now" # note`, "# only a comment", `echo a \`, "cat <<E\n\ta\tb\nE",
			"printf abc", "exit 3", "exec ls /", "set -e; false; echo no", `echo "half`, "kill -TERM $$", "nosuchprogram",
			`echo "[$ZDOTDIR] $0 $# $?" | cat`, "greet you | cat", "false | true; echo $pipestatus", "echo out; echo err >&2; echo out",
			`trap 'echo bye' EXIT; echo a | cat`, "(exit 4) | (exit 5)", "echo late > >(cat)", "umask", "printf '日本 é\\t \\n'",
			"set -u; echo a | cat", "echo x | cat; exec >&- 2>&-", "[ -t 1 ] || echo no terminal", "yes | head -1",
		} {
			expectAsPlain(t, box, c, "zsh", command)
			expectAsPlain(t, box, c, "zsh", command, rig.Args{"session": fmt.Sprint("s", i)})
		}
	})
}

func TestGeneratedCommandsRunAsInAPlainShell(t *testing.T) {
	words := []string{"a", "'b  c'", `"d!e"`, `$'t\tab'`, `\#`, "日本", "$HOME", "$?", "$((6*7))", "$(echo in)", "'#{pane_id}'", `';'`, "%s", "{1..3}", "$x"}
	simple := []string{"echo W W", "printf '%s\\n' W", "print -rn -- W", "echo W >&2", "true", "false", "(exit 7)", "x=W", "nosuch W", "echo W | tr a-z A-Z", "false | cat"}
	rare := []string{"exit 9", "set -e", "set -o pipefail", "exec echo W", "kill -USR1 $$", "echo ${y?W}", "for i in W W; do echo $i; done", "cd /"}
	joints := []string{"; ", "\n", " && ", " || "}
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		random := rand.New(rand.NewPCG(2, 3))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		for range 100 {
			command := pick(simple)
			for range random.IntN(5) {
				command += pick(joints) + pick([][]string{simple, simple, simple, rare}[random.IntN(4)])
			}
			for strings.Contains(command, "W") {
				command = strings.Replace(command, "W", pick(words), 1)
			}
			expectAsPlain(t, box, c, "zsh", command)
			expectAsPlain(t, box, c, "bash", strings.ReplaceAll(command, "print -rn --", "echo -n"))
		}
	})
}

func TestLargeHereDocumentArrivesExactly(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		body := strings.Repeat("a\tline with $no `expansion` \\ and 'quotes'\n", 7500)
		expect(t, box.Serve().Zsh("cat > big <<'END'\n"+body+"END"), "", 0)
		if got, _ := os.ReadFile(box.Work + "/big"); string(got) != body {
			t.Errorf("%d bytes arrived of %d", len(got), len(body))
		}
	})
}

func TestPipestatusShowsOnlyAFailedLastPipeline(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		for command, want := range map[string]string{
			"true | false": "0,1", "false | true": "1,0", "true | true": "", "false | true; echo": "", "false | true; exit 3": "",
			"set -e -o pipefail; (exit 2) | true; echo no": "2,0", "setopt ksharrays; true | false": "0,1",
		} {
			if got := c.Zsh(command).Fields["pipestatus"]; got != want {
				t.Errorf("%s: pipestatus=%s, want %q", command, got, want)
			}
		}
	})
}

func TestTasksStartedTogetherKeepTheirOwnOutput(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		red := c.Zsh(gate("go")+"; echo red", rig.Args{"yield_after": 0})
		blue := c.Zsh(gate("go")+"; echo blue; false", rig.Args{"yield_after": 0})
		open(box, "go")
		expect(t, c.Poll(blue.ID), "blue\n", 1)
		expect(t, c.Poll(red.ID), "red\n", 0)
		expect(t, c.Poll(red.ID), "", 0)
		expect(t, c.Poll(red.ID[:6], rig.Args{"full_output": true}), "red\n", 0)
	})
}

func TestFolderEnvironmentAndStdin(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Setenv("FLAVOUR", "old")
		box.Tmux("new-session", "-d", "cat")
		box.Setenv("FLAVOUR", "new")
		box.Write("odd #{S} dir/f", "")
		c := box.Serve()
		expect(t, c.Zsh("echo $FLAVOUR $TERM"), "new xterm-256color\n", 0)
		expect(t, c.Zsh("echo $FLAVOUR $B", rig.Args{"env": []string{"FLAVOUR=a=b c", "B=2"}}), "a=b c 2\n", 0)
		expect(t, c.Zsh("pwd; ls", rig.Args{"cwd": "odd #{S} dir"}), box.Work+"/odd #{S} dir\nf\n", 0)
		expect(t, c.Zsh("pwd", rig.Args{"cwd": "~"}), box.Home+"\n", 0)
		expect(t, c.Zsh("echo $(wc -c)", rig.Args{"stdin": strings.Repeat("x", 1<<20)}), "1048576\n", 0)
		expect(t, c.Zsh("echo unread", rig.Args{"stdin": strings.Repeat("x", 1<<20)}), "unread\n", 0)
		expect(t, c.Zsh("cat; [ -c /dev/stdin ]", rig.Args{"stdin": ""}), "", 0)
		expect(t, c.Zsh("[ -t 0 -a ! -t 1 ]"), "", 0)
		expect(t, c.Zsh("[ -t 0 -a -t 1 ] && stty size", rig.Args{"pty": true}), "40 120\n", 0)
	})
}

func TestNoPagerAndSearchesOfTheFolder(t *testing.T) {
	rig.Need(t, "rg")
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Setenv("PAGER", "less")
		box.Write("hay.txt", "a needle\n")
		c := box.Serve()
		expect(t, c.Zsh(`git init -q -b main . && for i in {1..300}; do
			echo -e "commit refs/heads/main\ncommitter A <a@example.com> $i +0000\ndata <<E\nchange $i\nE"
		done | git fast-import --quiet`), "", 0)
		log := c.Zsh("git log --oneline", rig.Args{"pty": true})
		if log.State != "COMPLETED" || strings.Count(log.Output, "\n") != 300 {
			t.Errorf("git log: %s, %d lines", log.State, strings.Count(log.Output, "\n"))
		}
		expect(t, c.Zsh("rg needle"), "hay.txt:a needle\n", 0)
		expect(t, c.Zsh("echo piped needle | rg needle"), "piped needle\n", 0)
	})
}
