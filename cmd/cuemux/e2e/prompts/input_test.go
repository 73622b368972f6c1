package prompts_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestControlCInterrupts(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		for _, onPTY := range []bool{false, true} {
			send(t, client, asking(t, client, "input", "cat", args{"pty": onPTY}).ID, keys("C-c")).ends(t, 130, "")
			busy := client.Zsh(`perl -e '$|=1; print "ready"; sleep 300'`, args{"pty": onPTY, "wait_for": "ready"})
			send(t, client, busy.ID, keys("C-c")).ends(t, 130, "")
		}
	})
}

func TestKeysArriveAsATerminalSendsThem(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "input", `stty raw -echo; head -c 9 >first; printf '\e[?1h'; head -c 3 >second`, withPTY).ID
		if text := client.Fails("zsh_send", args{"task_id": id, "input": "lost", "keys": []string{"Up", "Sideways"}}); !strings.Contains(text, "Sideways") {
			t.Errorf("an unknown key: %s", text)
		}
		send(t, client, id, args{"input": "a", "enter": false, "keys": []string{"Up", "C-c", "M-x", "Tab", "Enter"}}).asks(t, "input", "")
		send(t, client, id, keys("Up")).ends(t, 0, "")
		if got := client.Zsh(`cat first second | od -An -v -tx1 | tr -d ' '`).Output; got != "611b5b41031b78090d1b4f41\n" {
			t.Errorf("the bytes were %s", got)
		}
	})
}

func TestEndOfFile(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		for _, onPTY := range []bool{false, true} {
			id := asking(t, client, "input", `echo "<$(wc -c | tr -d ' ')>"`, args{"pty": onPTY}).ID
			send(t, client, id, args{"input": "one\ntwo", "enter": false, "eof": true}).ends(t, 0, "<7>")
		}
		send(t, client, asking(t, client, "repl", "sqlite3", withPTY).ID, args{"eof": true}).ends(t, 0, "")
	})
}

func TestLongLinesArriveWhole(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		for i, reader := range []string{
			`IFS= read -r line; printf %s "$line"`,
			`perl -e 'open T, "/dev/tty"; chomp($_ = <T>); print'`,
			`stty -echo; head -n 1 | tr -d '\n'`,
			`bash -c 'IFS= read -er line; printf %s "$line"'`,
		} {
			for _, text := range []string{strings.Repeat("0123456789", 900), strings.Repeat("añ日", 3000)} {
				file := fmt.Sprint(box.Work, "/", i)
				id := client.Zsh("{ "+reader+" } >"+file, args{"pty": i != 1}).ID
				send(t, client, id, line(text)).ends(t, 0, "")
				if got, _ := os.ReadFile(file); string(got) != text {
					t.Errorf("%s got %d bytes of %d", reader, len(got), len(text))
				}
			}
		}
	})
}

func TestInputFollowsTheReaderBetweenStdinAndTerminal(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "input", `read a; read b </dev/tty; read c; echo "<$a$b$c>"`).ID
		send(t, client, id, line("1")).asks(t, "input", "")
		send(t, client, id, line("2")).asks(t, "input", "")
		send(t, client, id, line("3")).ends(t, 0, "<123>")

		id = asking(t, client, "input", `read a; read b </dev/tty; echo "<$a$b>"`, args{"stdin": "fed\n"}).ID
		send(t, client, id, line("typed")).ends(t, 0, "<fedtyped>")
	})
}

// showing waits until the task's screen has text.
func showing(t *testing.T, client *rig.Client, id, text string) (screen string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if screen = client.Poll(id, args{"screen": true, "wait": 0}).Output; !strings.Contains(screen, text) {
			return fmt.Errorf("no %q on the screen:\n%s", text, screen)
		}
		return nil
	})
	return screen
}

func TestLess(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "pager", `seq -f 'row %g.' 500 >rows; less rows`, withPTY).ID
		showing(t, client, id, "row 1.\nrow 2.\n")
		send(t, client, id, keys("Down")).asks(t, "pager", "")
		if screen := showing(t, client, id, "row 2."); !strings.HasPrefix(screen, "row 2.") {
			t.Errorf("one line down:\n%s", screen)
		}
		send(t, client, id, line("/row 400")).asks(t, "pager", "")
		showing(t, client, id, "«row 400».\nrow 401.\n")
		send(t, client, id, keys("q")).ends(t, 0, "")
	})
}

func TestVim(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "fullscreen", `vim -N -u NONE -i NONE notes && cat notes`, withPTY).ID
		send(t, client, id, args{"input": "ipassword: 日本\nsecond", "enter": false, "keys": []string{"Up", "Home", "#", "Escape"}}).asks(t, "fullscreen", "")
		showing(t, client, id, "#password: 日本\nsecond\n~")
		send(t, client, id, line(":wq")).ends(t, 0, "#password: 日本\nsecond\n")
	})
}

func TestSSHFromFirstContactToLogout(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "confirm", box.StartSSHD().SSH+` -t stranger sh`, withPTY).ID
		send(t, client, id, line("yes")).asks(t, "repl", "")
		send(t, client, id, line("sleep 0.3; echo $((6*7))")).asks(t, "repl", "42\n")
		send(t, client, id, line("exit 3")).ends(t, 3, "")
	})
}

func TestShellOverASharedSSHConnection(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	ssh := box.StartSSHD().SSH + " -S " + box.Root + "/shared"
	client := box.Serve()
	client.Zsh(ssh+" -M box 'echo ready; sleep 300'", args{"wait_for": "ready"})
	send(t, client, asking(t, client, "repl", ssh+" -t box sh", withPTY).ID, line("exit 3")).ends(t, 3, "")
}

func TestWithReducedEvidenceInputGoesWhereThePromptWas(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_EVIDENCE", "reduced")
	client := box.Serve()
	id := asking(t, client, "confirm", box.StartSSHD().SSH+` stranger 'printf "Name: "; read name; echo "<$name>"'`).ID
	send(t, client, id, line("yes")).asks(t, "input", "Name: ")
	send(t, client, id, line("Ada")).ends(t, 0, "<Ada>")
}

func TestAProgramThatStopsItselfOnCtrlZGoesOn(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write("editor", `stty raw; echo up; head -c 1 >/dev/null; kill -TSTP $$; echo resumed`)
	c := box.Serve()
	r := c.Zsh("sh editor; exit 3", rig.Args{"pty": true, "wait_for": "up"})
	c.Text("zsh_send", rig.Args{"task_id": r.ID, "keys": []string{"C-z"}})
	rig.Eventually(t, func() error {
		if r = c.Poll(r.ID, rig.Args{"full_output": true, "wait": 1}); r.Fields["exit"] != "3" || !strings.Contains(r.Output, "resumed") {
			return fmt.Errorf("got %+v", r)
		}
		return nil
	})
}
