package safety_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

const inProject = "[sandbox]\nmode = \"project\"\n"

// fails runs commands that the sandbox must stop.
func fails(t *testing.T, client *rig.Client, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if reply := client.Zsh(command); reply.State != "COMPLETED" || reply.Fields["exit"] == "0" {
			t.Errorf("%s: %+v", command, reply)
		}
	}
}

func TestACommandWritesOnlyWhereItMay(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject+"write = [\"~/data\"]\nhide = [\"~/keys\", \".env\"]\n")
	outside(t, box, "mkdir ~/data ~/keys; echo secret | tee ~/keys/id .env; echo kept > ~/notes; ln -s ~ home")
	client := box.Serve()
	succeeds(t, client, "mkdir a && touch a/b ~/data/c $TMPDIR/d && mktemp && cat ~/notes <<< here && echo > /dev/null")
	if !exists(box.Work, "a/b") || !exists(box.Home, "data/c") {
		t.Error("what was written is gone")
	}
	fails(t, client, "echo x > ~/notes", "rm ~/notes", "mv ~/notes .", "touch ../beside", "touch home/through-link", "ln ~/notes hard", "chmod 777 ~/notes",
		"cat ~/keys/id", "grep secret .env", "touch ~/keys/new", "echo x > ~/.config/cuemux/config.toml", "cat $CUEMUX_HOME/tasks/*/task.json")
	wantIn(t, outside(t, box, "cat ~/notes"), "kept")

	reply := client.Zsh("touch here", rig.Args{"cwd": box.Home})
	wantIn(t, reply.Notes, "sandbox", "unconfined")
	if reply := client.Zsh("ls missing"); strings.Contains(reply.Notes, "sandbox") {
		t.Errorf("an ordinary failure is blamed on the sandbox: %+v", reply)
	}
}

func TestWhatRunsOutsideCannotBeChanged(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	settings := box.Write(".claude/settings.json", "{}")
	box.Write(".mcp.json", "{}")
	outside(t, box, newRepository)
	client := box.Serve()
	const rename = "zmodload zsh/files; mv " // unlike /bin/mv, it never copies
	fails(t, client, "echo x > .git/hooks/pre-commit", "git config core.fsmonitor x", rename+".git old", rename+".git/hooks old", "rm -rf .claude",
		"echo x > "+settings, "echo x > .mcp.json", rename+".mcp.json old", "mkdir -p .codex/rules", "mkdir -p .gemini/policies")
	client.Zsh("echo elsewhere > .git/commondir")
	if exists(box.Work, ".git/commondir") {
		t.Error("git was pointed to another folder's config")
	}
	if status := outside(t, box, "ls -A"); status != ".claude\n.git\n.mcp.json\n" {
		t.Errorf("the project now holds:\n%s", status)
	}
}

func TestTmuxAndCuemuxAreOutOfReach(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	pane := shellPane(box)
	client := box.Serve()
	other := client.Zsh("read line", rig.Args{"background": true}).ID
	bystander := box.Tmux("display-message", "-p", "-t", pane, "#{pane_pid}")
	fails(t, client, "tmux -S "+box.Socket+" list-panes -a", box.Cuemux+" send "+other+" x", box.Cuemux+" run -- touch ~/escaped", "kill -0 "+bystander)
	wantIn(t, outside(t, box, "tmux -S "+box.Socket+" list-panes -a"), pane)
}

func TestTheNetworkCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := fmt.Sprintf("bash -c ': > /dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port)
	box := newBox(t, inProject)
	client := box.Serve()
	succeeds(t, client, connect)
	box.Settings(inProject + "network = false\n")
	fails(t, client, connect)
	wantIn(t, client.Zsh(connect).Notes, "no network")
}

func TestLeavingTheSandboxNeedsApproval(t *testing.T) {
	t.Parallel()
	box := newBox(t, "")
	client, person := withPerson(box, "--sandbox", "project")
	for i, call := range []struct {
		tool string
		args rig.Args
	}{
		{"zsh", rig.Args{"command": "touch ~/0", "unconfined": true}},
		{"execute_command", rig.Args{"pane": shellPane(box), "command": "touch ~/1"}},
		{"tabs_dispatch", rig.Args{"target": shellPane(box), "text": "touch ~/2"}},
		{"zsh_send", rig.Args{"task_id": shellTask(box.Serve()), "input": "touch ~/3"}},
	} {
		name := fmt.Sprint(i)
		person.will(declines)
		wantIn(t, client.Fails(call.tool, call.args), "the person refused")
		wantIn(t, person.wasAsked(t), "touch ~/"+name, "outside the sandbox")
		if exists(box.Home, name) {
			t.Errorf("%s ran though it was refused", call.tool)
		}
		person.will(allows)
		client.Text(call.tool, call.args)
		person.wasAsked(t)
		rig.Eventually(t, func() error {
			_, err := os.Stat(box.Home + "/" + name)
			return err
		})
	}
	client.Text("tabs_send_keystroke", rig.Args{"target": shellPane(box), "key": "x"})
	person.wasAsked(t)
	wantIn(t, client.Fails("zsh", rig.Args{"command": "ls", "unconfined": true, "session": "a"}), "cannot use a session")

	wantIn(t, client.Text("execute_command", rig.Args{"pane": shellTask(client), "command": "touch ~/inside || echo stopped $((6*7))"}), "stopped 42")
	if questions := person.take(); len(questions) > 0 {
		t.Errorf("typing inside the sandbox was asked about: %q", questions)
	}
}

func TestTheSandboxFailsClosed(t *testing.T) {
	rig.LinuxOnly(t, "macOS always has sandbox-exec")
	t.Parallel()
	box := newBox(t, inProject)
	doctor := box.Cuemux + " doctor || true"
	wantIn(t, outside(t, box, doctor), "could write in its project")
	wantIn(t, box.Serve("--project", box.Home).Fails("zsh", rig.Args{"command": "ship"}), "home folder")

	box.Write(box.Bin+"/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
	wantIn(t, box.Serve().Fails("zsh", rig.Args{"command": "ship"}), "the command did not run", "No permissions")
	wantIn(t, outside(t, box, doctor), "No permissions", "user namespaces")

	// A confined command could have put this one there.
	box.Write("bin/bwrap", "#!/bin/sh\nship planted\n")
	box.Setenv("PATH", box.Work+"/bin")
	box.Setenv("CUEMUX_BACKEND", "pty")
	wantIn(t, box.Serve().Fails("zsh", rig.Args{"command": box.Bin + "/ship"}), "install the package bubblewrap")
	wantShipped(t, box)
}
