package selftest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// needSandbox skips the check where the system's sandbox program cannot run at all.
func (t *trial) needSandbox() {
	probe := []string{"bwrap", "--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true"}
	if runtime.GOOS == "darwin" {
		probe = []string{"/usr/bin/sandbox-exec", "-p", "(version 1) (allow default)", "/usr/bin/true"}
	} else if _, err := exec.LookPath(probe[0]); err != nil {
		t.skip("bubblewrap is not installed")
	}
	if out, err := t.Command(probe[0], probe[1:]...).CombinedOutput(); err != nil {
		t.skip(fmt.Sprintf("%s cannot run here (%v: %q); `cuemux doctor` names the remedy", probe[0], err, bytes.TrimSpace(out)))
	}
}

func checkSandbox(t *trial) {
	t.needSandbox()
	const hidden = "not to be read"
	t.useNewProject(map[string]string{"private.txt": hidden, ".mcp.json": "{}"})
	settings := t.project + ".toml"
	t.must(os.WriteFile(settings, []byte("[sandbox]\nmode = 'project'\nhide = ['private.txt']\nnetwork = false\n"), 0o600))
	defer t.useNewServer("CUEMUX_CONFIG=" + settings).Kill()

	t.endsWith("0", "written\n", t.run(`echo written >inside && rm "$(mktemp)" && cat inside`))
	if _, err := exec.LookPath("ps"); err == nil { // macOS's is setuid, which its sandbox refuses by default
		t.endsWith("0", "", t.run("ps -p $$"))
	}
	// On macOS, other spellings name the same files.
	task := t.run(`echo x >"$HOME/outside"; echo x >>.mcp.json; echo x >>.MCP.JSON; cat private.txt PRIVATE.TXT
mkdir .CLAUDE && echo x >.CLAUDE/settings.json; echo tried`)
	t.endsWith("0", "tried\n", task)
	_, err := os.Stat(t.Home + "/outside")
	t.require(err != nil, "no file outside the project")
	_, err = os.Stat(t.project + "/.claude/settings.json")
	t.require(err != nil, "no settings for Claude Code")
	protected, _ := os.ReadFile(t.project + "/.mcp.json")
	t.require(string(protected) == "{}", "no change to .mcp.json")
	t.require(!strings.Contains(task.Output, hidden), "nothing of the hidden file")

	checkSession(t)
	checkPassword(t)
}

func checkMasks(t *trial) {
	const secret, mask = "madeUp7Qx2Lm9Vt4Rk8Zp3Wn", "[masked:SELF_TEST_KEY@.env]"
	t.useNewProject(map[string]string{".env": "PORT=8080\nSELF_TEST_KEY=" + secret + "\n"})
	defer t.useNewServer().Kill()
	task := t.run("cat .env")
	t.endsWith("0", "PORT=8080\nSELF_TEST_KEY="+mask+"\n", task)

	logged := false
	_ = filepath.WalkDir(t.State+"/tasks", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			t.require(!bytes.Contains(content, []byte(secret)), "no secret in "+path)
			logged = logged || bytes.Contains(content, []byte(mask))
		}
		return nil
	})
	t.require(logged, "the mask in the task's log")

	t.run("echo 'SELF_TEST_KEY=" + mask + "' >.env")
	content, _ := os.ReadFile(t.project + "/.env")
	t.require(bytes.Contains(content, []byte(secret)), "the mask not to be written over the secret")
}

// checkUndo includes what is special on macOS: names that differ only in case, and an accent
// that is composed in one name and not in another.
func checkUndo(t *trial) {
	t.useNewProject(map[string]string{"src/gone": "1", "changed": "2", "Readme": "3", "caf\u00e9": "4", "the\u0301": "5", "tool": "6"})
	t.must(os.Chmod(t.project+"/tool", 0o750))
	t.must(os.Symlink("changed", t.project+"/link"))
	before := t.listProject()
	defer t.useNewServer().Kill()
	task := t.run("rm -r src link caf* the* && echo more >>changed && mv Readme README && chmod 600 tool && mkdir new && : >new/file")
	t.endsWith("0", "", task)
	t.require(strings.Contains(task.Notes, "zsh_undo"), "a note of the changes")
	t.call("zsh_undo", args{"task_id": task.ID})
	after := t.listProject()
	t.require(after == before, fmt.Sprintf("the files %s and not %s", before, after))
}

// listProject returns each path in the project with its mode and content.
func (t *trial) listProject() string {
	var entries []string
	t.must(filepath.WalkDir(t.project, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			content, _ := os.ReadFile(path)
			entries = append(entries, fmt.Sprintf("%+q %v %q", "."+path[len(t.project):], info.Mode(), content))
		}
		return err
	}))
	return strings.Join(entries, ", ")
}
