package secrets

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

func volatileFiles(box *rig.Box) (paths []string) {
	sessions, _ := os.ReadDir(box.State + "/sessions")
	for _, root := range store.VolatileRoots() {
		for _, session := range sessions {
			found, _ := filepath.Glob(root + "/*-" + session.Name())
			paths = append(paths, found...)
		}
	}
	return paths
}

func TestASessionsSecretsStayOffTheDisk(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			box, m := newBox(t), newMaker(8)
			typed, dotenv := m.value(12)+`$'"x`, m.value(24)
			box.Write(".env", "VENDOR="+dotenv+"\nPORT=8080\n")
			c, in := box.Serve(), rig.Args{"session": "s", "shell": shell}
			r := c.Zsh(`printf 'Password: '; read -rs ANSWER; export PW=$ANSWER; echo "got $ANSWER"`, in)
			sent := c.Text("zsh_send", rig.Args{"task_id": r.ID, "input": typed, "wait": 60})
			contains(t, sent, "got "+maskOf("typed-password"))
			c.Zsh("source ./.env; cd /", in)
			running := c.Zsh("echo up; sleep 600", in, rig.Args{"wait_for": "up"})
			stateHides(t, box, typed, dotenv)
			c.Text("zsh_kill", rig.Args{"task_id": running.ID})

			c.Kill()
			c = box.Serve()
			r = c.Zsh(`echo ${#PW} ${#VENDOR} $PORT "$ANSWER" $VENDOR`, in)
			contains(t, r.Output, "16 24 8080 [masked:")
			hides(t, "a later server's reply", r.Output, typed, dotenv)
			stateHides(t, box, typed, dotenv)

			// A restart of the machine empties the volatile folder.
			files := volatileFiles(box)
			if len(files) != 1 || os.Remove(files[0]) != nil {
				t.Fatalf("the volatile files are %q", files)
			}
			contains(t, c.Fails("zsh", rig.Args{"command": "true", "session": "s"}), "nothing was run", "ANSWER, PW, VENDOR")
			equal(t, c.Zsh("echo $PWD $PORT ${PW-unset}; export API_TOKEN=again", in).Output, "/ 8080 unset\n")
			files = volatileFiles(box)
			run(t, box, box.Cuemux, "clean", "--all")
			if left := volatileFiles(box); len(files) != 1 || len(left) > 0 {
				t.Errorf("of %q, %q are left", files, left)
			}
		})
	}
}

func TestALogGoesOnTimeThoughNoTaskEnds(t *testing.T) {
	box := newBox(t)
	gone := func(id string) error {
		if _, err := os.Stat(box.State + "/tasks/" + id); err == nil {
			return errors.New("the task's folder is still there")
		}
		return nil
	}
	first := box.Serve()
	old := first.Zsh("echo old").ID
	first.Close()
	monthAgo := time.Now().AddDate(0, -1, 0)
	for _, path := range []string{"/tasks/" + old + "/result.json", "/swept"} {
		_ = os.Chtimes(box.State+path, monthAgo, monthAgo)
	}
	run(t, box, box.Cuemux, "ls")
	if err := gone(old); err != nil {
		t.Error(err)
	}
	box.Setenv("CUEMUX_KEEP_FOR", "2s")
	id := box.Serve().Zsh("echo new").ID
	rig.Eventually(t, func() error { return gone(id) })
}

func TestAConfinedSessionKeepsItsSecretsToo(t *testing.T) {
	rig.LinuxOnly(t, "it needs bubblewrap")
	box, secret := newBox(t), newMaker(10).value(24)
	box.Write(".env", "VENDOR="+secret+"\n")
	c, in := box.Serve("--sandbox", "project"), rig.Args{"session": "s"}
	equal(t, c.Zsh("source ./.env; pgrep -f only-in-this-text || echo none", in).Output, "none\n")
	equal(t, c.Zsh("print $VENDOR $#VENDOR", in).Output, maskOf("VENDOR@.env")+" 24\n")
	equal(t, c.Zsh("cat "+volatileFiles(box)[0]+" 2>/dev/null").Output, "")
	stateHides(t, box, secret)
	run(t, box, box.Cuemux, "clean", "--all")
}

func TestASecretThatAnEarlierReleaseStoredMovesOffTheDisk(t *testing.T) {
	box, secret := newBox(t), newMaker(11).value(24)
	c, in := box.Serve(), rig.Args{"session": "s"}
	c.Zsh("true", in)
	files, _ := filepath.Glob(box.State + "/sessions/*")
	old, _ := json.Marshal(rig.Args{"version": 1, "dir": "/", "shell": "zsh", "definitions": map[string][]byte{
		"variable API_KEY": []byte("unset API_KEY; export API_KEY=" + secret + "\n"),
		"variable list":    []byte("unset list; typeset -g -a list=( x 'y z' )\n"),
		"function up":      []byte("up () {\n\tprint ${(U)1}\n}\n"),
	}})
	box.Write(files[0], string(old))
	for range 2 {
		equal(t, c.Zsh(`echo $PWD ${#API_KEY} "${list[1]}"; up $list`, in).Output, "/ 24 y z\nX\n")
		stateHides(t, box, secret)
	}
	run(t, box, box.Cuemux, "clean", "--all")
}
