package prompts_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// An asker wants a password so many times, and prints "accepted" for the right one.
type asker struct {
	name    string
	pty     bool
	command string
	times   int
}

// askers returns the programs and their password, which no command holds.
func askers(t *testing.T, box *rig.Box) (all []asker, password string) {
	sshd := box.StartSSHD()
	right := box.Write(box.Root+"/right", sshd.Passphrase)
	box.Setenv("RIGHT", right)
	// pass is real; the key that it would encrypt to is not needed.
	box.Write(box.Bin+"/gpg2", "#!/bin/sh\ncase $* in *--version*) ;; *-e*) grep -qFf $RIGHT && echo accepted;; esac\n")
	box.Write(box.Home+"/.password-store/.gpg-id", "key\n")
	getpass := box.Write("ask.py", fmt.Sprintf("import getpass\nif getpass.getpass() == open(%q).read(): print('accepted')\n", right))
	const check = `; [ "$word" = "$(cat $RIGHT)" ] && echo accepted`
	all = []asker{
		{"getpass", pipes, "python3 " + getpass, 1},
		{"getpass over ssh", pty, sshd.SSH + " -t box python3 " + getpass, 1},
		{"ssh", pipes, sshd.SSH + " locked echo accepted", 1},
		{"pass", pty, "pass insert site", 2},
		{"read -s", pty, `read -rs word` + check, 1},
		{"read -s on a pipe", pipes, `bash -c 'read -rsp "Key: " word` + check + `'`, 1},
		{"asked on a pipe", pipes, `printf 'Password: '; read -r word` + check, 1},
		{"asked with echo on", pty, `printf 'Password: '; read -r word` + check, 1},
		{"asked with a line editor", pty, `bash -c 'read -erp "Password: " word` + check + `'`, 1},
		{"asked by node", pty, `node -e 'const lines = readline.createInterface(process.stdin, process.stdout);
			lines.question("Password: ", word => { if (word == fs.readFileSync(process.env.RIGHT)) console.log("accepted"); lines.close() })'`, 1},
	}
	if rig.IsLinuxRoot() {
		all = append(all, asker{"sudo", pipes, privateSudo(t, box, sshd.Passphrase) + " echo accepted", 1})
	}
	return all, sshd.Passphrase
}

func TestAnAgentsPasswordIsKeptNowhere(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		all, password := askers(t, box)
		client := box.Serve()
		for _, a := range all {
			reply := asking(t, client, "password", a.command, args{"pty": a.pty})
			var replies string
			for range a.times { // The second does not wait for its prompt.
				replies += client.Text("zsh_send", args{"task_id": reply.ID, "input": password})
			}
			checkKeptNowhere(t, box, client, a, reply, password, replies)
		}
	})
}

func TestAPersonsPasswordIsKeptNowhere(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	all, password := askers(t, box)
	client := box.Serve()
	for _, a := range all {
		reply := asking(t, client, "password", a.command, args{"pty": a.pty})
		pane, replies := reply.Fields["pane"], ""
		for round := range a.times {
			if round > 0 {
				replies += client.Poll(reply.ID, args{"wait_for": "Retype"}).Output
			}
			// In bursts and with a slip, while the agent looks on.
			for _, burst := range [][]string{{password[:1]}, {password[1:8] + "x"}, {"BSpace"}, {password[8:]}} {
				box.Tmux(append([]string{"send-keys", "-t", pane, "--"}, burst...)...)
				replies += client.Poll(reply.ID, args{"screen": true, "wait": 0.02}).Output
			}
			box.Tmux("send-keys", "-t", pane, "Enter")
		}
		checkKeptNowhere(t, box, client, a, reply, password, replies)
	}
}

// checkKeptNowhere awaits the task's end, and looks for any five characters of
// the password in the replies, the pane and the state folder.
func checkKeptNowhere(t *testing.T, box *rig.Box, client *rig.Client, a asker, reply rig.Reply, password, replies string) {
	t.Helper()
	end := client.Poll(reply.ID, args{"full_output": true})
	if end.Fields["exit"] != "0" || !strings.Contains(end.Output, "accepted") {
		t.Fatalf("%s: %+v", a.name, end)
	}
	places := map[string][]byte{"the replies": []byte(replies + end.Output + client.Text("zsh_tasks", args{"all": true}))}
	if pane := reply.Fields["pane"]; pane != "" {
		places["the pane"] = []byte(box.WaitForScreen(pane, "accepted\n"))
	}
	_ = filepath.WalkDir(box.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			places[path], _ = os.ReadFile(path)
		}
		return nil
	})
	if len(places) < 4 {
		t.Fatalf("too few files in %s", box.State)
	}
	for place, content := range places {
		for at := range len(password) - 4 {
			if bytes.Contains(content, []byte(password[at:at+5])) {
				t.Fatalf("%s: the password is in %s: %.500q", a.name, place, content)
			}
		}
	}
}

func TestEchoComesBackAfterAPassword(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := asking(t, client, "password", `printf 'Password: '; read word; printf 'Name: '; read name`, withPTY).ID
		send(t, client, id, line("hunter2")).asks(t, "input", "\nName: ")
		send(t, client, id, line("Ada")).ends(t, 0, "Ada\n")
	})
}

func TestPassphraseDialogOfAnAgentOutsideTheTask(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	if err := os.Mkdir(box.Home+"/.gnupg", 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := box.Command(rig.Need(t, "gpg-connect-agent"), "/bye").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Cleanup(func() { _ = box.Command("gpgconf", "--kill", "gpg-agent").Run() })
	const passphrase = "Zq7-wXv9-Jk4p"
	box.Setenv("RIGHT", box.Write(box.Root+"/right", passphrase))
	a := asker{name: "gpg", command: `export GPG_TTY=$TTY
		echo accepted | gpg -qc --batch --s2k-count 2048 --no-symkey-cache --passphrase-file $RIGHT >note && gpg -qd note`}
	client := box.Serve()
	reply := asking(t, client, "password", a.command, withPTY)
	checkKeptNowhere(t, box, client, a, reply, passphrase, client.Text("zsh_send", args{"task_id": reply.ID, "input": passphrase}))
}
