package safety_test

import (
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/prompts"
)

// These tests check that rules apply to what will really run, at the moment when it runs.

func TestThePersonsAliasesAndFunctionsAreCheckedAtEveryDoor(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	box.Write(box.Home+"/.zshrc", "alias sp='ship prod'\nalias st='ship test'\nrelease() { ship prod \"$@\"; }\nPS1='ready$ '\n")
	box.Setenv("SHELL", rig.Need(t, "zsh"))
	pane := openPane(box, "zsh -i")
	box.WaitForScreen(pane, "ready$")
	client := box.Serve()
	for _, text := range []string{"sp", "release now", "true && sp now"} {
		wantIn(t, client.Fails("zsh", rig.Args{"command": text}), "denied")
		wantIn(t, client.Fails("tabs_spawn", rig.Args{"command": text}), "denied")
		wantIn(t, client.Fails("tabs_spawn", rig.Args{"command": "cat", "setup": text}), "denied")
		wantIn(t, client.Fails("execute_command", rig.Args{"pane": pane, "command": text}), "denied")
		wantIn(t, client.Fails("tabs_dispatch", rig.Args{"target": pane, "text": text}), "denied")
	}
	succeeds(t, client, "st")
	wantShipped(t, box, "test")
}

func TestATextIsCheckedAgainstTheProgramThatWillReadIt(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	pane, client := shellPane(box), box.Serve()
	for _, second := range []string{"execute_command", "tabs_dispatch"} {
		client.Text("execute_command", rig.Args{"pane": pane, "command": rig.Python(t) + " -q"})
		var calls sync.WaitGroup
		for _, call := range []struct{ tool, text string }{{"execute_command", "exit()"}, {second, "ship prod"}} {
			calls.Go(func() { _, _ = client.Call(t.Context(), call.tool, rig.Args{"pane": pane, "command": call.text}) })
		}
		calls.Wait()
		// Python may have got the text first, and then it was only a syntax error.
		wantIn(t, client.Text("execute_command", rig.Args{"pane": pane, "command": "echo $((6 * 7))"}), `"output":"42"`)
	}
	wantShipped(t, box)
}

func TestATextThatWaitedForItsTurnIsCheckedThen(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	pane, client := shellPane(box), box.Serve()
	client.Text("execute_command", rig.Args{"pane": pane, "command": rig.Python(t) + " -q"})
	// While Python reads this line, a text would count as Python's.
	var leaving sync.WaitGroup
	leaving.Go(func() {
		_, _ = client.Call(t.Context(), "execute_command", rig.Args{"pane": pane, "command": `print("lea" + "ving"); import select; select.select([0], [], [], 1); exit()`})
	})
	box.WaitForScreen(pane, "leaving")
	wantIn(t, client.Fails("execute_command", rig.Args{"pane": pane, "command": "ship prod"}), "denied")
	leaving.Wait()
	wantShipped(t, box)
}

func TestAQuestionNamesTheFolderThatTheShellIsIn(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	box.Write(box.Home+"/docs/.keep", "")
	client, person := withPerson(box)
	task := client.Zsh("PS1='ready$ ' bash --norc", rig.Args{"pty": true, "background": true})
	for _, shell := range []string{task.ID, shellPane(box)} {
		client.Text("execute_command", rig.Args{"pane": shell, "command": "cd ~/docs"})
		client.Fails("execute_command", rig.Args{"pane": shell, "command": "ship stage"})
		wantIn(t, person.wasAsked(t), "Folder: "+box.Home+"/docs\n")
	}
	client.Fails("zsh_send", rig.Args{"task_id": task.ID, "input": "ship stage"})
	wantIn(t, person.wasAsked(t), "Folder: "+box.Home+"/docs\n")
}

func TestARuleThatIsAddedWhileAWindowAsksHolds(t *testing.T) {
	for name, c := range map[string]struct{ file, text, want string }{
		"our own":       {"/.config/cuemux/config.toml", "[rules]\ndeny = ['ship stage *']\n", "denied"},
		"the client's":  {"/.claude/settings.json", `{"permissions": {"deny": ["Bash(ship stage:*)"]}}`, "denied"},
		"a broken file": {"/.config/cuemux/config.toml", "[rules]\ndeny = [\n", "config.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, someRules)
			client := box.ConnectAs(mcpclient.Identity{Name: "claude-code"})
			asking := waiting(t, client, "ship stage 1")
			client.Close()
			box.Write(box.Home+c.file, c.text)
			approveInWindow(box, asking.Fields["pane"])
			ended := box.Serve().Poll(asking.ID)
			wantIn(t, ended.State+" "+ended.Notes, "ERROR", c.want, "nothing was run")
			wantShipped(t, box)
		})
	}
}

// approveInWindow answers yes as a person does, from a tmux client that shows the pane.
func approveInWindow(box *rig.Box, pane string) {
	box.WaitForScreen(pane, prompts.ApprovalPrompt)
	box.TypeAsPerson(pane, "y\r")
}
