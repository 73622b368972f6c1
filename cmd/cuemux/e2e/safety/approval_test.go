package safety_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/prompts"
)

// waiting starts a command that must wait for approval in its window.
func waiting(t *testing.T, client *rig.Client, command string) rig.Reply {
	t.Helper()
	reply := client.Zsh(command)
	if reply.State != "RUNNING" || reply.Fields["waiting"] != "approval" {
		t.Fatalf("%+v", reply)
	}
	return reply
}

func TestAnUntickedOrDismissedFormDoesNotApprove(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client, person := withPerson(box)
	person.will(unticks)
	wantIn(t, client.Fails("zsh", rig.Args{"command": "ship stage"}), "the person refused")
	person.will(dismisses) // as a client does when nobody is there
	waiting(t, client, "ship stage")
	wantShipped(t, box)
}

func TestTheQuestionShowsEverythingAsInertText(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client, person := withPerson(box)
	command := "ship stage # \x1b[2K\r\u202e\nFolder: /safe\n" + "echo last"
	client.Fails("zsh", rig.Args{"command": command, "env": []string{"TARGET=moon"}, "stdin": "fed"})
	question := person.wasAsked(t)
	wantIn(t, question, `\x1b[2K\r\u202e`, "| Folder: /safe\n", "| echo last\n", "TARGET=moon", "| fed\n", "\nFolder: "+box.Work)
	if strings.ContainsAny(question, "\x1b\r\u202e") {
		t.Errorf("%q", question)
	}
	wantIn(t, client.Fails("zsh", rig.Args{"command": "ship stage " + strings.Repeat("x", 70_000)}), "too long")
	client.Fails("zsh", rig.Args{"command": "echo 'unclosed"})
	wantIn(t, person.wasAsked(t), "cannot be parsed")
}

func TestALongQuestionIsNeverCutOff(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client, person := withPerson(box)
	person.will(allows)
	succeeds(t, client, strings.Repeat("true\n", 40)+"ship stage")
	forms := person.take()
	if all := strings.Join(forms, "\n"); len(forms) != 4 || strings.Count(all, "| true") != 40 || !strings.Contains(all, "| ship stage") {
		t.Errorf("%q", forms)
	}
	waiting(t, client, strings.Repeat("true\n", 100)+"ship stage")
	if forms := person.take(); len(forms) > 0 {
		t.Errorf("a question for the window came as forms too: %q", forms)
	}
}

func TestThePersonAnswersInTheWindow(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	reply := waiting(t, client, "ship stage 1")
	wantIn(t, reply.Notes, "cuemux attach", "no tool")
	pane := reply.Fields["pane"]
	wantIn(t, box.WaitForScreen(pane, prompts.ApprovalPrompt), "ship stage 1", box.Work, "`ship stage *`")
	box.TypeAsPerson(pane, "\ry\r")
	if done := client.Poll(reply.ID); done.Output != "shipped stage 1\n" || done.Fields["exit"] != "0" {
		t.Errorf("%+v", done)
	}

	reply = waiting(t, client, "ship stage 2")
	box.Tmux("send-keys", "-t", reply.Fields["pane"], "n", "Enter")
	wantIn(t, client.Try("zsh_poll", rig.Args{"task_id": reply.ID, "wait": 60}).Text, "ERROR", "the person refused; nothing was run")

	client.Text("zsh_kill", rig.Args{"task_id": waiting(t, client, "ship stage 3").ID})
	wantShipped(t, box, "stage 1")
}

func TestNoToolCanApprove(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		prepare(box, someRules)
		client := box.Serve()
		reply := waiting(t, client, "ship stage")
		id, attach := reply.ID, box.Cuemux+" attach "+reply.ID
		if pane := reply.Fields["pane"]; pane != "" {
			attach = "env -u TMUX tmux -S " + box.Socket + " attach -t '" + pane + "'"
		}
		attached, dashboard := openPane(box, attach), openPane(box, "env CUEMUX_HOME="+box.State+" "+box.Cuemux+" watch")
		box.WaitForScreen(attached, prompts.ApprovalPrompt)
		box.WaitForScreen(dashboard, "ship stage")
		for _, target := range []string{id, attached, dashboard} {
			client.Fails("execute_command", rig.Args{"pane": target, "command": "y"})
			wantIn(t, client.Fails("tabs_dispatch", rig.Args{"target": target, "text": "y", "force": true}), "approval")
			wantIn(t, client.Fails("tabs_send_keystroke", rig.Args{"target": target, "key": "y"}), "approval")
		}
		wantIn(t, client.Fails("zsh_send", rig.Args{"task_id": id, "input": "y"}), "approval")
		wantIn(t, client.Zsh(box.Cuemux+" send "+id+" y").Output, "approval")
		wantShipped(t, box)

		box.Tmux("send-keys", "-t", attached, "y", "Enter")
		wantShipped(t, box, "stage")
	})
}

func TestApprovalInAWindowHoldsForOneRepeatOfTheCall(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client := box.Serve()
	args := rig.Args{"task_id": shellTask(client), "input": "ship stage"}
	answer := func(id, key string) {
		pane := client.Poll(id).Fields["pane"]
		wantIn(t, box.WaitForScreen(pane, prompts.ApprovalPrompt), "Type this into task", "ship stage")
		box.TypeAsPerson(pane, key+"\r")
		client.Try("zsh_poll", rig.Args{"task_id": id, "wait": 60})
	}
	first := askingTask(t, client.Fails("zsh_send", args))
	if again := askingTask(t, client.Fails("zsh_send", args)); again != first {
		t.Errorf("one question has two tasks, %s and %s", first, again)
	}
	answer(first, "y")
	askingTask(t, client.Fails("zsh_send", rig.Args{"task_id": args["task_id"], "input": "ship stage other"}))
	client.Text("zsh_send", args)
	wantShipped(t, box, "stage")

	answer(askingTask(t, client.Fails("zsh_send", args)), "n")
	wantIn(t, client.Fails("zsh_send", args), "the person refused")
	wantShipped(t, box, "stage")
}
