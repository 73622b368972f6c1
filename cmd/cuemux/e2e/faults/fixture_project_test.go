package faults

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

// From the third on, an archive also has a project. Checkpoints, worktrees and receipts
// hold absolute paths, so it is unpacked where it was made. Its file "root" says where.

// storedMachine stands in an archive for the machine that opens it.
const storedMachine = "stored/0000000000000000"

const storedSecret = "q7Zk2Lw9Xr4Tb8Vn1Hs6Jd3Fm5" // made up

const storedClaudeSettings = `{"model": "mine"}` + "\n"

func sh(t *testing.T, box *rig.Box, script string) string {
	t.Helper()
	out, err := box.Command("sh", "-ec", script, box.Cuemux).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func storeProject(t *testing.T, box *rig.Box) {
	box.Write(box.Root+"/root", box.Root)
	box.Write(box.Home+"/.claude/settings.json", storedClaudeSettings)
	box.Write(box.Home+"/.gitconfig", "[user]\nname = a\nemail = a@example.test\n[init]\ndefaultBranch = main\n")
	sh(t, box, `ln -s "$0" ../bin/cuemux; PATH=`+box.Bin+` cuemux install claude
		echo PAYMENT_KEY=`+storedSecret+` >.env; echo .env >.gitignore; echo old >notes; git init -q --template=; git add .; git commit -qm start
		mkdir -p src/empty; echo draft >src/é; chmod 750 src/é; ln -s é src/link`)
	c := box.Serve()
	run := func(description, command string, args rig.Args) string {
		return c.Zsh(command, args, rig.Args{"description": description}).ID
	}
	run("masked", "cat .env", nil)
	run("filtered", "seq 100 | tail -n 1", nil)
	run("secret", `export PAYMENT_KEY=$(cut -d= -f2 .env); in_bash() { echo "${BASH_VERSION:+bash}"; }`, rig.Args{"session": "both"})
	run("zsh", `in_zsh() { print ${ZSH_VERSION:+zsh} }`, rig.Args{"session": "both"})
	c.Text("zsh_undo", rig.Args{"task_id": run("undone", "echo again >redone", nil)})
	worktree := rig.Decode[struct{ Cwd string }](t, c.Text("tabs_spawn", rig.Args{"command": "/bin/sh -i", "worktree": "feature"})).Cwd
	sh(t, box, "cd "+worktree+"; echo work >feature; git add .; git commit -qm feature")
	run("destroys", "rm -r src .env; echo new >notes", nil)
	c.Text("zsh_alan_stats", nil)
}

// leaveThisMachine does what a restart does to sessions' secrets, and takes this machine's name and paths out.
func leaveThisMachine(t *testing.T, box *rig.Box) {
	digest := sha256.Sum256([]byte(box.State))
	for _, root := range store.VolatileRoots() {
		files, _ := filepath.Glob(fmt.Sprintf("%s/%x-*", root, digest[:8]))
		for _, file := range files {
			must(t, os.RemoveAll(file))
		}
	}
	replaceIn(t, box.State, store.ThisMachine(), storedMachine)
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	for path := range rig.Files(box.Root) {
		data, _ := os.ReadFile(path)
		for _, own := range []string{strings.TrimSuffix(here, "/cmd/cuemux/e2e/faults"), home + "/", filepath.Dir(box.Cuemux), os.Getenv("PATH")} {
			if bytes.Contains(data, []byte(own)) && !strings.HasPrefix(path, box.Bin) {
				t.Fatalf("%s names %s", path, own)
			}
		}
	}
}

func replaceIn(t *testing.T, dir, old, with string) {
	for path := range rig.Files(dir) {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(old)) {
			must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(old), []byte(with)), 0o600))
		}
	}
}

// unpack returns a sandbox with an archive's files, and whether its project is in place.
func unpack(t *testing.T, archive string) (box *rig.Box, hasProject bool) {
	named, _ := exec.Command("tar", "-xOzf", archive, "root").Output()
	root := string(named)
	// On macOS, /tmp is a link, which makes it another project.
	if hasProject = root != "" && runtime.GOOS == "linux"; hasProject {
		occupy(t, root)
	}
	if box = rig.New(t); hasProject {
		box.Home, box.State, box.Work = root+"/home", root+"/state", root+"/work"
		box.Setenv("HOME", box.Home)
		box.Setenv("CUEMUX_HOME", box.State)
	} else {
		root = box.Root
	}
	// -m dates the files today, which keeps retention away from them.
	must(t, exec.Command("tar", "-xpmzf", archive, "--no-same-owner", "-C", root).Run())
	replaceIn(t, box.State, storedMachine, store.ThisMachine())
	return box, hasProject
}

// occupy makes an empty folder, once no other run of this test has it.
func occupy(t *testing.T, dir string) {
	parent, err := os.Open(filepath.Dir(dir))
	must(t, err)
	must(t, syscall.Flock(int(parent.Fd()), syscall.LOCK_EX))
	must(t, os.RemoveAll(dir))
	must(t, os.Mkdir(dir, 0o700))
	t.Cleanup(func() {
		_ = os.RemoveAll(dir)
		store.CloseLocked(parent)
	})
}

func checkStoredProject(t *testing.T, box *rig.Box) {
	c, ids := box.Serve(), map[string]string{}
	for id, task := range c.Tasks(rig.Args{"all": true}) {
		if ids[task.Description] = id; strings.HasPrefix(task.Command, "cuemux undo") {
			ids["undo"] = id
		}
	}
	check(t, c.Poll(ids["masked"], rig.Args{"full_output": true}), "COMPLETED 0", "PAYMENT_KEY=[masked:PAYMENT_KEY@.env]\n")
	mentions(t, c.Text("zsh_read", rig.Args{"task_id": ids["filtered"], "grep": "^42$"}), ":42\n")
	mentions(t, c.Fails("zsh", rig.Args{"command": "true", "session": "both"}), "PAYMENT_KEY")
	check(t, c.Zsh("in_bash; in_zsh", rig.Args{"session": "both"}), "COMPLETED 0", "bash\nzsh\n")

	mentions(t, sh(t, box, `"$0" diff `+ids["destroys"]), "-old\n+new\n")
	c.Text("zsh_undo", rig.Args{"task_id": ids["destroys"]})
	c.Text("zsh_undo", rig.Args{"task_id": ids["undo"]})
	mentions(t, c.Text("tabs_close", rig.Args{"target": "feature", "merge": true}), "the worktree and the branch were removed")
	mentions(t, sh(t, box, "cat .env notes src/link redone feature; ls -d src/empty; stat -c %a src/é"),
		"PAYMENT_KEY="+storedSecret+"\nold\ndraft\nagain\nwork\nsrc/empty\n750\n")

	sh(t, box, "PATH="+box.Bin+` "$0" uninstall claude`)
	if left := sh(t, box, "cat ~/.claude/settings.json"); left != storedClaudeSettings {
		t.Errorf("the uninstall left %s", left)
	}
}
