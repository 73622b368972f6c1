package safety_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestHideTakesPatternsAndVariables(t *testing.T) {
	t.Parallel()
	box := newBox(t, "[sandbox]\n"+`hide = [".env*", "!.env.example", "$HOME/.ssh", "!~/.ssh/known_hosts", "${HOME}/*.key", "conf/**/*.pem", "vault/**"]`)
	hidden := []string{".env", ".env.local", "web/[id]/.env.test", box.Home + "/.ssh/id", box.Home + "/a.key", "conf/a.pem", "conf/x/y/b.pem", "vault/v"}
	for _, path := range append(hidden, ".env.example", box.Home+"/.ssh/known_hosts", "a.pem", "node_modules/dep/.env") {
		box.Write(path, "made-up")
	}
	client := box.Serve()
	for _, path := range hidden {
		if reply := client.Zsh("cat '" + path + "'"); reply.Fields["exit"] == "0" || strings.Contains(reply.Output, "made-up") {
			t.Errorf("%s: %+v", path, reply)
		} else {
			wantIn(t, reply.Notes, path, "`hide`")
		}
	}
	succeeds(t, client, "cat .env.example ~/.ssh/known_hosts a.pem node_modules/dep/.env")
	fails(t, client, "touch ~/x")

	box.Settings("[sandbox]\nhide = [\"$NO_SUCH/keys\"]\n")
	wantIn(t, client.Fails("zsh", rig.Args{"command": "ship"}), "$NO_SUCH", "nothing was run")
}

func TestTheNoteNamesThePathAndTheSetting(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	box.Write(".vscode/tasks.json", "{}")
	client := box.Serve()
	for command, parts := range map[string][]string{
		"mkdir ~/tool; true":          {box.Home + "/tool", "`write`", "unconfined"},
		"echo x > .vscode/tasks.json": {box.Work + "/.vscode/tasks.json", "protects"},
		"cd ..; touch ./beside":       {"`write`"},
		rig.Python(t) + ` -c 'import os; open(os.path.expanduser("~/a.txt"), "w")'`: {box.Home + "/a.txt", "`write`"},
	} {
		wantIn(t, client.Zsh(command).Notes, parts...)
	}
	for _, command := range []string{"cat missing", "touch plain; ./plain", "echo 'connection refused'; false"} {
		if reply := client.Zsh(command); strings.Contains(reply.Notes, "sandbox") {
			t.Errorf("%s is blamed on the sandbox: %+v", command, reply)
		}
	}
}

func TestAFileThatIsSavedByRenameStaysProtected(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject+"hide = [\".env*\", \"~/.netrc\"]\n")
	outside(t, box, newRepository+"; echo made-up | tee .env ~/.netrc .mcp.json")
	client := box.Serve()
	shell := shellTask(client)
	for _, c := range []struct{ save, attempt string }{
		{"git config user.name Other", "echo '[x]' >> .git/config"},
		{"sed -i s/up/UP/ .env", "cat .env"},
		{"mv .env backup; echo made-up > .env", "cat .env"},
		{"echo made-up > .env.local", "cat .env.local"},
		{"sed -i s/up/UP/ ~/.netrc", "cat ~/.netrc"},
		{"sed -i s/up/UP/ .mcp.json", "echo x >> .mcp.json"},
		{"rmdir .claude", "mkdir -p .claude/commands"},
		{"rm -r .git/hooks; mkdir -p .git/hooks", "touch .git/hooks/pre-commit"},
	} {
		outside(t, box, c.save)
		wantIn(t, client.Text("execute_command", rig.Args{"pane": shell, "command": c.attempt + " || echo stopped $((6*7))"}), "stopped 42")
	}
	wantIn(t, client.Text("execute_command", rig.Args{"pane": shell, "command": "git config user.name"}), "Other")
}

// So it is before Linux 5.12, and under an AppArmor profile that leaves bubblewrap's children no rights.
func TestATaskIsEndedWhereItCannotBeProtectedAgain(t *testing.T) {
	rig.LinuxOnly(t, "macOS protects by name")
	t.Parallel()
	box := newGitBox(t, writesRemotes+"hide = [\".env\"]\nnetwork = false\n")
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		t.Fatal(err)
	}
	box.Write(box.Bin+"/bwrap", "#!/bin/bash\nexec "+bwrap+" \"${@/--cap-add/--cap-drop}\"\n")
	box.Write(".env", "made-up")
	client := box.Serve()
	fails(t, client, "cat .env", "touch .claude/x", "git checkout plain")
	wantIn(t, client.Zsh("git push -u origin main:new").Output, "nothing has changed", "without -u")
	succeeds(t, client, "git checkout --no-track -b plain origin/plain && git push origin plain:new")

	waiting := client.Zsh("echo up; read line; cat .env", rig.Args{"wait_for": "up"})
	outside(t, box, "sed -i s/up/UP/ .env")
	rig.Eventually(t, func() error { return hasEnded(client, waiting.ID, box.Work+"/.env was replaced") })
}

func hasEnded(client *rig.Client, task, reason string) error {
	if reply := client.Poll(task); reply.State != "KILLED" || !strings.Contains(reply.Notes, reason) {
		return fmt.Errorf("%+v", reply)
	}
	return nil
}
