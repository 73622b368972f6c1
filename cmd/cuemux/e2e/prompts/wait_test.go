package prompts_test

import (
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestQuietWorkIsNoPrompt(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		server := `node -e 'const s = require("http").createServer().listen(0, "127.0.0.1", () => console.log("press h for help"));
			process.stdin.resume(); process.on("SIGUSR2", () => process.exit()); child_process.exec("sleep 1; kill -USR2 " + process.pid)'`
		reply := client.Zsh(`printf 'loading ... '; sleep 0.5; sleep 0.5 | cat; ` + server + `; echo done`)
		if reply.State != "COMPLETED" || reply.Output != "loading ... press h for help\ndone\n" {
			t.Errorf("%+v", reply)
		}
	})
}

func TestSilentReadIsReportedOnceWithAHint(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		reply := asking(t, client, "input", `read -r reply; echo "got $reply"`)
		if !strings.Contains(reply.Notes, "zsh_send") || client.Tasks(nil)[reply.ID].Waiting != "input" {
			t.Errorf("%+v, listed as %+v", reply, client.Tasks(nil))
		}
		again := client.Poll(reply.ID, args{"wait": 0.5})
		if elapsed, _ := strconv.ParseFloat(strings.TrimSuffix(again.Fields["elapsed"], "s"), 64); elapsed < 0.5 || again.Fields["waiting"] != "input" {
			t.Errorf("the second wait: %+v", again)
		}
		send(t, client, reply.ID, line("Enter")).ends(t, 0, "got Enter\n")
	})
}

func TestEachAnswerReturnsWithItsOwnResponse(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		for _, onPTY := range []bool{false, true} {
			id := asking(t, client, "input", `while printf 'Word: '; read -r word; do echo "<$word>"; done`, args{"pty": onPTY}).ID
			for i := range 50 {
				word := strconv.Itoa(i)
				send(t, client, id, line(word)).asks(t, "input", "<"+word+">\nWord: ")
			}
			send(t, client, id, args{"eof": true}).ends(t, 0, "")
		}
	})
}

func TestAnsweredPromptIsNotReportedAgain(t *testing.T) {
	for _, evidence := range []string{"", "reduced"} {
		t.Run("evidence="+evidence, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Setenv("CUEMUX_EVIDENCE", evidence)
			client := box.Serve()
			id := asking(t, client, "input", `perl -e '$|=1; print "Name: "; <STDIN>; sleep 1; print "done"'`).ID
			send(t, client, id, line("Ada")).ends(t, 0, "done")
		})
	}
}

func TestSlowFarEndOfSSHIsAwaited(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	client := box.Serve()
	id := asking(t, client, "input", box.StartSSHD().SSH+` -t box 'stty -echo; printf "Name: "; read name; sleep 0.2; echo "<$name>"'`, withPTY).ID
	send(t, client, id, line("Ada")).ends(t, 0, "<Ada>")
}

func TestWaitFor(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		ready := args{"wait_for": "READY"}
		if reply := client.Zsh(`sleep 0.5; echo READY; sleep 300`, ready); reply.Output != "READY\n" {
			t.Errorf("printed later: %+v", reply)
		}
		id := asking(t, client, "input", `read; echo READY; : >printed; sleep 300`).ID
		client.Text("zsh_send", args{"task_id": id, "input": "", "wait": 0})
		client.Zsh(`until [[ -e printed ]] sleep 0.01`)
		if reply := client.Poll(id, ready, args{"wait": 600}); reply.Output != "\nREADY\n" { // the echo of Return comes first
			t.Errorf("printed before, but unread: %+v", reply)
		}
		if reply := client.Zsh(`(sleep 0.5; echo READY) & read`, ready); reply.Output != "READY\n" {
			t.Errorf("a plain prompt cut the wait short: %+v", reply)
		}
		asking(t, client, "confirm", `printf 'Go on? [y/N] '; read; echo READY`, ready)
	})
}

func TestAPersonEditsALineForAPipe(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	client := box.Serve()
	reply := asking(t, client, "input", `printf 'Name: '; read name; printf "Hello $name. Sure? [y/N] "; read`)
	pane := reply.Fields["pane"]
	box.Tmux("send-keys", "-t", pane, "Adx", "BSpace", "a")
	box.WaitForScreen(pane, "Name: Ada")
	box.Tmux("send-keys", "-t", pane, "Enter")
	if next := client.Poll(reply.ID, args{"wait_for": "never"}); next.Fields["waiting"] != "confirm" || !strings.Contains(next.Output, "Hello Ada.") {
		t.Errorf("%+v", next)
	}
}
