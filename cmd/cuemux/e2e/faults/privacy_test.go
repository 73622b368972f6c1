package faults

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
	"cuemux/store"
)

func checkModes(t *testing.T, dir string) {
	t.Helper()
	rig.Eventually(t, func() error { // what has just been made may be stricter still
		for path, info := range rig.Files(dir) {
			want := fs.FileMode(0o600)
			if info.IsDir() {
				want = 0o700
			}
			if info.Mode().Perm() != want {
				return fmt.Errorf("%s has the mode %v", path, info.Mode())
			}
		}
		return nil
	})
}

func socketOf(t *testing.T, box *rig.Box, id string) string {
	t.Helper()
	record, err := store.Task{Home: store.Home(box.State), ID: id}.Record()
	must(t, err)
	return record.Runner.Socket
}

func TestStateIsPrivateUnderAnyUmask(t *testing.T) {
	t.Parallel()
	for _, umask := range []string{"000", "277"} {
		t.Run(umask, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			c := box.Connect(box.Command("sh", "-c", "umask "+umask+`; exec "$0" serve`, box.Cuemux))
			mentions(t, c.Zsh("A=1; umask | cat; : "+strings.Repeat("x", 3000), rig.Args{"session": "s"}).Output, umask)
			mentions(t, c.Zsh("echo $A; read x", rig.Args{"session": "s"}).Output, "1")
			mentions(t, c.Text("zsh_health", nil), `"total_observations":1`)
			checkModes(t, box.State)
		})
	}
}

func TestALongStatePathWorks(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.State += strings.Repeat("/a long name", 20)
		box.Setenv("CUEMUX_HOME", box.State)
		c := box.Serve()
		v := startVictim(t, box, c)
		dir := filepath.Dir(socketOf(t, box, v.id))
		checkModes(t, dir)
		v.finishes(t, box.Serve())
		c.Close()
		until(t, "the runners have ended", func() bool { return len(box.Runners()) == 0 })
		if _, err := os.Lstat(dir); err == nil {
			t.Errorf("%s is left", dir)
		}
	})
}

// Only root can be another user. For others, the modes above are the test.
func TestARunnerAnswersOnlyItsOwnUser(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	v := startVictim(t, box, c)
	socket := socketOf(t, box, v.id)
	ask := func(user *syscall.Credential) string {
		request := `{"v":1,"op":"status","wait":{},"task":"` + v.id + `"}`
		call := box.Command("zsh", "-fc", `zmodload zsh/net/socket; zsocket $0 && { echo connected; echo $1 >&$REPLY; cat <&$REPLY }`, socket, request)
		call.Dir, call.SysProcAttr = "/", &syscall.SysProcAttr{Credential: user}
		answer, _ := call.Output()
		return string(answer)
	}
	mentions(t, ask(nil), `"live":true`)
	if os.Getuid() == 0 {
		for path := socket; strings.HasPrefix(path, box.Root); path = filepath.Dir(path) {
			must(t, os.Chmod(path, map[bool]fs.FileMode{true: 0o666, false: 0o711}[path == socket]))
		}
		if answer := ask(&syscall.Credential{Uid: 65534, Gid: 65534}); answer != "connected\n" {
			t.Errorf("another user got %q", answer)
		}
	}
	v.finishes(t, c)
}

// networkSockets names a process's sockets that are not Unix ones.
func networkSockets(box *rig.Box, pid int) (found []string) {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	if err != nil { // macOS
		list, _ := box.Command("lsof", "-a", "-i", "-t", "-p", fmt.Sprint(pid)).Output()
		return strings.Fields(string(list))
	}
	var tables string
	for _, protocol := range []string{"tcp", "tcp6", "udp", "udp6", "raw", "raw6"} {
		table, _ := os.ReadFile("/proc/net/" + protocol)
		tables += string(table)
	}
	for _, fd := range open {
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%s", pid, fd.Name()))
		inode, isSocket := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:[")
		if isSocket && regexp.MustCompile(`(?m)^ *\d+:(?: +\S+){8} +`+inode+` `).MatchString(tables) {
			found = append(found, target)
		}
	}
	return found
}

func TestSecretsReachNoProcessListNoLastingFileAndNoNetwork(t *testing.T) {
	const secret = "zq81-kept-from-view"
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Setenv("INHERITED", secret+"1")
		c := box.Serve()
		args := rig.Args{"env": []string{"GIVEN=" + secret + "2"}, "session": "s", "stdin": secret + "3", "wait_for": `\d\n`}
		const command = `echo $$ $PPID; until [ -e $CUEMUX_TASK ]; do sleep 0.05; done; echo $INHERITED$GIVEN$(cat) | wc -c | tr -d ' '`
		ends, killed, lost := c.Zsh(command, args), c.Zsh(command, args), c.Zsh(command, args)
		for _, p := range box.Processes() {
			if words := strings.Join(proc.Args(p.PID), " "); strings.Contains(words, secret) || len(networkSockets(box, p.PID)) > 0 {
				t.Errorf("%s; its network sockets: %v", words, networkSockets(box, p.PID))
			}
		}
		box.Write(ends.ID, "")
		check(t, c.Poll(ends.ID), "COMPLETED 0", fmt.Sprintln(3*(len(secret)+1)+1))
		c.Text("zsh_kill", rig.Args{"task_id": killed.ID})
		_, runner := twoProcesses(t, lost.Output)
		signal(t, runner, syscall.SIGKILL)
		check(t, c.Poll(lost.ID), "ERROR", "")
		c.Text("zsh_health", nil)
		for path, info := range rig.Files(box.Root) {
			if info.Mode().IsRegular() {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) || strings.Contains(string(data), "GIVEN=") {
					t.Errorf("%s holds a secret", path)
				}
			}
		}
		// A session's definitions are encoded, so the search above cannot see into them.
		if session, err := store.Home(box.State).Session(box.Work, "s"); err != nil || session.Dir == "" || strings.Contains(fmt.Sprintf("%+v %s", session, session.Definitions), secret) {
			t.Errorf("the session is %+v, %v", session, err)
		}
		if kept, _ := box.TryTmux("show-environment", "-g", ";", "show-environment"); strings.Contains(kept, secret) {
			t.Errorf("tmux holds a secret: %s", kept)
		}
	})
}
