package prompts_test

import (
	"os"
	"strings"
	"testing"
)

func TestNoReturnFollowsAOneKeyAnswerBehindSSH(t *testing.T) {
	box, client := underAgent(t)
	ssh := box.StartSSHD().SSH
	for name, first := range map[string]string{
		"silent for long": `read -sn1 -p "Go on? [y/N] " a; sleep 3; echo`,
		"echo and a lull": `read -n1 -p "Go on? [y/N] " a; sleep 0.3`,
		"a new line":      `read -n1 -p "Go on? [y/N] " a; echo; sleep 2`,
		"a whole line":    `read -p "Go on? [y/N] " a`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := client.For(t)
			script := box.Write(strings.ReplaceAll(name, " ", "-"), first+`; read -p "Delete backups? [Y/n] " b; echo "<$a|$b>"`)
			id := asking(t, client, "confirm", ssh+" -t box bash "+script, withPTY).ID
			send(t, client, id, line("y")).asks(t, "confirm", "Delete backups?")
			send(t, client, id, line("n")).ends(t, 0, "<y|n>")
		})
	}
}

func TestALineWaitsForABusyShellBehindSSH(t *testing.T) {
	box, client := underAgent(t)
	kept := box.Write("kept", "")
	id := asking(t, client, "repl", box.StartSSHD().SSH+" -t box sh", withPTY).ID
	send(t, client, id, line("cd "+box.Work+"; mkfifo gate")).asks(t, "repl", "")
	start := func(command string) {
		client.Text("zsh_send", args{"task_id": id, "input": "echo $((6*7))up; " + command, "wait_for": "42up"})
	}
	hold := func(text string) {
		if reply := client.Text("zsh_send", args{"task_id": id, "input": text, "wait": 0.1}); !strings.Contains(reply, "held until") {
			t.Fatalf("got %s", reply)
		}
	}

	start("cat gate; rm -i kept")
	hold("yes")
	client.Zsh(": >gate")
	if reply := client.Poll(id); reply.Fields["waiting"] != "confirm" || !strings.Contains(reply.Notes, "not sent") {
		t.Fatalf("got %+v", reply)
	}
	send(t, client, id, line("n")).asks(t, "repl", "")

	start("cat >>kept")
	hold("one")
	client.Text("zsh_send", args{"task_id": id, "input": "one\n", "enter": false, "wait": 0.1})
	send(t, client, id, args{"input": "two", "eof": true}).asks(t, "repl", "")
	if got, _ := os.ReadFile(kept); string(got) != "one\ntwo\n" {
		t.Errorf("got %q", got)
	}

	start("cat gate")
	hold("exit 7")
	client.Zsh(": >gate")
	if reply := client.Poll(id); reply.Fields["exit"] != "7" {
		t.Errorf("got %+v", reply)
	}
}
