package commands

import (
	"os"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestSynonymsOfTheFolderAreTakenAndOtherNamesRefused(t *testing.T) {
	box := quickBox(t)
	c := box.Serve()
	for _, name := range []string{"workdir", "dir_path", "directory"} {
		kept, removed := box.Write("build/f", ""), box.Write("web/build/f", "")
		expect(t, c.Zsh("rm -rf build", rig.Args{name: "web"}), "", 0)
		if _, err := os.Stat(removed); err == nil {
			t.Errorf("%s: web/build is still there", name)
		}
		contains(t, c.Fails("zsh", rig.Args{"command": "rm -rf build", "folder": "web"}), `unknown argument "folder"`, "cwd", "task_id=none")
		contains(t, c.Fails("zsh", rig.Args{"command": "rm -rf build", "cwd": ".", name: "web"}), "mean the same but differ")
		if _, err := os.Stat(kept); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheNamesOfOtherShellToolsAndOurOwnAreTaken(t *testing.T) {
	c := quickBox(t).Serve()
	contains(t, c.Text("zsh", rig.Args{"cmd": "echo hi", "wait_for_previous": true, "folder": nil}), "hi\n[COMPLETED")
	server := inState(t, c.Zsh("sleep 600", defaultWait, rig.Args{"run_in_background": true}), "RUNNING")
	if server.Fields["left"] != "" {
		t.Errorf("it has a deadline: %v", server.Fields)
	}
	contains(t, c.Fails("zsh_kill", rig.Args{"task_id": server.ID, "signal": "HUP"}), "unknown argument", "signal", "takes task_id")
	contains(t, c.Text("zsh_poll", rig.Args{"target": server.ID, "wait": 0, "colour": true}), "[RUNNING", `"colour" was ignored`)

	asking := c.Zsh(`printf 'Overwrite? [Y/n] '; read -r answer; echo "said <$answer>"`)
	contains(t, send(t, c, asking.ID, rig.Args{"text": "n", "wait": 60}).Output, "said <n>")
}

func TestACommandWithoutAPaneGoesToNoWindowOfThePersons(t *testing.T) {
	rig.SkipThroughHost(t, "the person's window is on this machine")
	t.Parallel()
	box := rig.New(t)
	own := box.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "env", "PS1=ready$ ", "sh", "-i")
	box.WaitForScreen(own, "ready$")
	c := box.Serve()
	python := c.Zsh(rig.Python(t)+" -q", rig.Args{"pty": true, "background": true, "yield_after": 60})
	contains(t, c.Text("execute_command", rig.Args{"task_id": python.ID, "command": "6 * 7"}), `"output":"42"`)
	for _, args := range []rig.Args{{"command": "echo stray"}, {"command": "echo stray", "pane": " "}} {
		contains(t, c.Fails("execute_command", args), `"status":"error"`, "pane is missing")
	}
	lacks(t, box.Screen(own), "stray")
}
