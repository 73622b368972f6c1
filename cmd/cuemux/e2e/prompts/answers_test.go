package prompts_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func inBash(script string) string { return "bash -c '" + script + "'" }

func TestNoReturnFollowsAOneKeyAnswer(t *testing.T) {
	box, client := underAgent(t)
	box.Write("getch.py", `import sys, termios, tty
def key(question):
    print(question, end="", flush=True)
    modes = termios.tcgetattr(0); tty.setraw(0, termios.TCSANOW); key = sys.stdin.read(1); termios.tcsetattr(0, termios.TCSANOW, modes)
    print()
    return key
print("<%s|%s>" % (key("Go on? [y/N] "), key("Delete backups? [Y/n] ")))
`)
	const first, second, end = `"Go on? [y/N] "`, `"Delete backups? [Y/n] "`, `; echo "<$a|$b>"`
	for name, c := range map[string]struct{ command, answer string }{
		"on one line":      {inBash(`read -n1 -p ` + first + ` a; read -n1 -p ` + second + ` b` + end), "y"},
		"then a line":      {inBash(`read -sn1 -p ` + first + ` a; echo; read -p ` + second + ` b` + end), "y"},
		"after some work":  {inBash(`read -n1 -p ` + first + ` a; sleep 0.5; read -p ` + second + ` b` + end), "y"},
		"a whole word":     {inBash(`read -n1 -p ` + first + ` a; echo; read -n1 -p ` + second + ` b` + end), "yes"},
		"zsh":              {`zsh -c 'read -k1 "a?Go on? [y/N] "; echo >/dev/tty; read -k1 "b?Delete backups? [Y/n] "` + end + `'`, "y"},
		"python":           {rig.Python(t) + " getch.py", "y"},
		"a line editor":    {inBash(`read -e -p ` + first + ` a; read -e -p ` + second + ` b` + end), "y"},
		"up to three keys": {inBash(`read -n3 -p ` + first + ` a; read -n3 -p ` + second + ` b` + end), "y"},
		"its own newline":  {inBash(`read -p ` + first + ` a; read -p ` + second + ` b` + end), "y\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := client.For(t)
			id := asking(t, client, "confirm", c.command).ID
			send(t, client, id, line(c.answer)).asks(t, "confirm", "Delete backups?")
			send(t, client, id, line("n")).ends(t, 0, "<y|n>")
		})
	}
}

func TestTwoIdenticalQuestionsAreBothReported(t *testing.T) {
	box, client := underAgent(t)
	reply := asking(t, client, "confirm", inBash(`for i in 1 2 3; do read -sn1 -p "Go on? [y/N] " a; echo; done; echo "<$a>"`))
	box.Tmux("send-keys", "-t", reply.Fields["pane"], "y")
	if again := client.Poll(reply.ID, args{"wait": 30}); again.Fields["waiting"] != "confirm" || strings.HasPrefix(again.Fields["elapsed"], "30") {
		t.Fatalf("got %+v", again)
	}
	send(t, client, reply.ID, line("y")).asks(t, "confirm", "Go on?")
	send(t, client, reply.ID, line("n")).ends(t, 0, "<n>")
}

func TestCRLFIsOneLineEnd(t *testing.T) {
	box, client := underAgent(t)
	for _, onPTY := range []bool{false, true} {
		id := asking(t, client, "input", "cat > f", args{"pty": onPTY}).ID
		send(t, client, id, args{"input": "a\r\nb\r\n", "eof": true}).ends(t, 0, "")
		if got, _ := os.ReadFile(box.Work + "/f"); string(got) != "a\nb\n" {
			t.Errorf("pty=%v: got %q", onPTY, got)
		}
	}
}

func TestAShellGetsOneLineAtEachPrompt(t *testing.T) {
	box, client := underAgent(t)
	for i, shell := range []string{"sh", "bash --norc", "zsh -f", box.StartSSHD().SSH + " -t box sh"} {
		file := box.Write(fmt.Sprint("kept", i), "")
		id := asking(t, client, "repl", shell, withPTY).ID
		send(t, client, id, line("cat <<E\none\nE\necho $((6*7))")).asks(t, "repl", "42\n")
		send(t, client, id, line("rm -i "+file+"\nyes | head -1\necho last")).asks(t, "confirm", "remove")
		send(t, client, id, line("n")).asks(t, "repl", "")
		send(t, client, id, line("test -e "+file+"; exit $?")).ends(t, 0, "")
	}
}

func TestLinesBehindAQuestionAreReportedAsNotSent(t *testing.T) {
	box, client := underAgent(t)
	box.Write("kept", "")
	id := asking(t, client, "repl", "sh", withPTY).ID
	if text := client.Text("zsh_send", args{"task_id": id, "input": "rm -i kept\ny\ny", "wait": 60}); !strings.Contains(text, "not sent") || !strings.Contains(text, "last 2 lines") {
		t.Errorf("got %s", text)
	}
	send(t, client, id, line("n")).asks(t, "repl", "")

	client.Text("zsh_send", args{"task_id": id, "input": "mkfifo gate; echo $((6*7)); cat gate; rm -i kept", "wait_for": "42"})
	if text := client.Text("zsh_send", args{"task_id": id, "input": "yes", "wait": 0.1}); !strings.Contains(text, "held until") {
		t.Errorf("got %s", text)
	}
	client.Zsh(": >gate")
	if reply := client.Poll(id); reply.Fields["waiting"] != "confirm" || !strings.Contains(reply.Notes, "not sent") {
		t.Errorf("got %+v", reply)
	}
}

// refused sends a line that must be refused with this question.
func refused(t *testing.T, client *rig.Client, id, answer, question string) {
	t.Helper()
	if text := client.Fails("zsh_send", args{"task_id": id, "input": answer}); !strings.Contains(text, "nothing was sent") || !strings.Contains(text, question) {
		t.Fatalf("want a refusal with %q, got %s", question, text)
	}
}

func TestAnAnswerGoesOnlyToTheQuestionThatWasSeen(t *testing.T) {
	box, client := underAgent(t)
	completes(t, client.Zsh(`git init -q && seq 40 >f && git add f && perl -pi -e 's/^(1|40)$/edit $1/' f`), "")
	first := asking(t, client, "confirm", "git checkout -p")
	box.Tmux("send-keys", "-t", first.Fields["pane"], "y", "Enter")
	box.WaitForScreen(first.Fields["pane"], "(2/2)")
	refused(t, client, first.ID, "y", "(2/2)")
	send(t, client, first.ID, line("n")).ends(t, 0, "")
	if got := client.Zsh("grep edit f").Output; got != "edit 40\n" {
		t.Errorf("the edits left are %q", got)
	}

	const twice = `read -p "Go on? [y/N] " a; read -p "Go on? [y/N] " b; echo "<$a|$b>"`
	id := asking(t, client, "confirm", inBash(twice)).ID
	send(t, box.Serve(), id, line("y")).asks(t, "confirm", "Go on?")
	refused(t, client, id, "y", "Go on?")
	send(t, client, id, line("n")).ends(t, 0, "<y|n>")

	lapsing := asking(t, client, "password", inBash(`read -t 6 -sp Password: a; echo; read -p Na"me: " b; echo "<$b>"`))
	box.WaitForScreen(lapsing.Fields["pane"], "Name:")
	refused(t, client, lapsing.ID, "Zq7-wXv9", "Name:")
	send(t, client, lapsing.ID, line("Ada")).ends(t, 0, "<Ada>")
}

func TestACallerThatDoesNotWaitMayTypeAhead(t *testing.T) {
	_, client := underAgent(t)
	id := asking(t, client, "confirm", inBash(`read -p "One? [y/N] " a; read -p "Two? [y/N] " b; echo "<$a|$b>"`)).ID
	for _, answer := range []string{"y", "n"} {
		client.Text("zsh_send", args{"task_id": id, "input": answer, "wait": 0})
	}
	completes(t, client.Poll(id), "<y|n>")
}

func TestVitestEndsUnlessItIsAskedToWatch(t *testing.T) {
	box, client := underAgent(t)
	box.Write("a.test.js", "test('sum', () => expect(1 + 1).toBe(3))\n")
	box.Write("package.json", `{"scripts": {"test": "$MENUS/.bin/vitest --globals"}}`)
	if reply := client.Zsh("npm test"); reply.Fields["exit"] != "1" || !strings.Contains(reply.Output, "1 failed") {
		t.Errorf("got %+v", reply)
	}
	id := asking(t, client, "input", "npm test", args{"background": true}).ID
	box.Write("a.test.js", "test('sum', () => expect(1 + 1).toBe(2))\n")
	// On a busy machine the rerun's first line comes long before its result.
	for output := ""; !strings.Contains(output, "1 passed"); {
		reply := client.Poll(id)
		if output += reply.Output; reply.Output == "" || strings.Contains(reply.Notes, "long wait") {
			t.Fatalf("got %+v", reply)
		}
	}
}
