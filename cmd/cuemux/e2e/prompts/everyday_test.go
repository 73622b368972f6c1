package prompts_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func underAgent(t *testing.T) (*rig.Box, *rig.Client) {
	t.Parallel()
	box := rig.New(t)
	box.UseMenus()
	return box, box.Serve()
}

func completes(t *testing.T, reply rig.Reply, output string) {
	t.Helper()
	if reply.Fields["exit"] != "0" || !strings.Contains(reply.Output, output) {
		t.Errorf("want exit 0 after %q, got %+v", output, reply)
	}
}

func TestAScaffolderIsAnsweredStepByStep(t *testing.T) {
	box, client := underAgent(t)
	// Node's own timers run out after some seconds, and the kernel would then tell.
	const timer = `NODE_OPTIONS='--import=data:text/javascript,setTimeout(()=>{},3e5).unref()' `
	id := asking(t, client, "input", timer+"$MENUS/.bin/create-vite").ID
	send(t, client, id, line("shop")).asks(t, "input", "Select a framework")
	send(t, client, id, keys("Down", "Enter")).asks(t, "input", "Select a variant")
	send(t, client, id, keys("Enter")).asks(t, "input", "DevTools")
	send(t, client, id, keys("Enter")).asks(t, "input", "start now?")
	send(t, client, id, keys("Right", "Enter")).ends(t, 0, "Done")
	if _, err := os.Stat(box.Work + "/shop/src/App.vue"); err != nil {
		t.Error(err)
	}

	if classic := asking(t, box.Serve(), "input", timer+"$MENUS/.bin/create-vite --interactive"); !strings.Contains(classic.Notes, "pty=true") {
		t.Errorf("no note names pty: %+v", classic)
	}
}

func TestATestWatcherReturnsItsResults(t *testing.T) {
	box, client := underAgent(t)
	box.Write("a.test.js", "test('sum', () => expect(1 + 1).toBe(3))\n")
	reply := asking(t, client, "input", "$MENUS/.bin/vitest --globals --watch")
	if !strings.Contains(reply.Output, "1 failed") || !strings.Contains(reply.Notes, "waiting for keys") {
		t.Errorf("got %+v", reply)
	}
	// While it shuts down it still reads keys, so on a busy machine it seems to ask again.
	send(t, client, reply.ID, keys("q"))
	rig.Eventually(t, func() error {
		if last := client.Poll(reply.ID); last.Fields["exit"] != "1" {
			return fmt.Errorf("got %+v", last)
		}
		return nil
	})
}

func TestADebconfDialogIsAnswered(t *testing.T) {
	rig.LinuxOnly(t, "debconf is Debian's")
	box, client := underAgent(t)
	box.Write("debconf.conf", "Config: c\nTemplates: t\n\nName: c\nDriver: File\nFilename: "+box.Work+"/c.dat\n\nName: t\nDriver: File\nFilename: "+box.Work+"/t.dat\n")
	box.Write("demo.templates", "Template: demo/restart\nType: boolean\nDefault: true\nDescription: Restart the services?\n")
	box.Write("demo.config", "#!/bin/sh\n. /usr/share/debconf/confmodule\ndb_input critical demo/restart; db_go; db_get demo/restart; echo \"restart=$RET\" >&2\n")
	id := asking(t, client, "fullscreen", "DEBCONF_SYSTEMRC=debconf.conf DEBIAN_FRONTEND=dialog ./demo.config").ID
	showing(t, client, id, "«<Yes>»")
	send(t, client, id, keys("Tab", "Enter")).ends(t, 0, "restart=false")
}

func TestScreensComeWithoutPaddingAndWithTheirLines(t *testing.T) {
	_, client := underAgent(t)
	fzf := asking(t, client, "fullscreen", `printf 'red\ngreen\nblue\n' | fzf`)
	if screen := showing(t, client, fzf.ID, "3/3"); len(screen) > 600 || strings.Contains(fzf.Output+screen, "\n\n\n") {
		t.Errorf("got %q and %q", fzf.Output, screen)
	}
	send(t, client, fzf.ID, keys("Up", "Enter")).ends(t, 0, "green")

	const merge = `git init -q; c() { git -c user.name=A -c user.email=a@example.test "$@" }; c commit -qm one --allow-empty
		git checkout -qb side; c commit -qm two --allow-empty; git checkout -q -; c commit -qm three --allow-empty; c merge -q side -m four`
	completes(t, client.Zsh(merge), "")
	tig := asking(t, client, "fullscreen", "echo 'set line-graphics = default' >~/.tigrc; tig", withPTY)
	showing(t, client, tig.ID, "M─┐")
}

func TestProgramsThatTakeTheTerminalOrReadStdinRun(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Write(box.Home+"/.zshrc", "")
		for _, preset := range []string{"classic", "agent"} {
			client := box.Serve("--preset", preset)
			completes(t, client.Zsh(`zsh -ic '/bin/echo one'; zsh -ic '/bin/echo two'; bash --norc -ic '/bin/echo three'`), "one\ntwo\nthree\n")
			completes(t, client.Zsh(`timeout 300 stty -echo </dev/tty; echo set`), "set\n")
		}
		const commit = "git init -q && git -c user.name=Ada -c user.email=a@example.test commit -qm first --allow-empty && "
		completes(t, box.Serve().Zsh(commit+"git shortlog"), "Ada (1)")
	})
}

func TestControlCGetsPastUnreadInput(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		client := box.Serve()
		id := client.Zsh("echo ready; sleep 300", withPTY, args{"wait_for": "ready"}).ID
		client.Text("zsh_send", args{"task_id": id, "input": strings.Repeat(strings.Repeat("x", 79)+"\n", 64)})
		send(t, client, id, keys("C-c")).ends(t, 130, "")
	})
}

func TestASignedCommitAsksInTheTasksOwnPane(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	const passphrase = "Zq7-wXv9-Jk4p"
	box.Write(box.Home+"/.gnupg/gpg-agent.conf", "pinentry-program "+rig.Need(t, "pinentry-curses")+"\ndefault-cache-ttl 0\ns2k-count 65536\n")
	setup := "chmod 700 ~/.gnupg && git init -q && git config user.name Ada && git config user.email ada@example.test && " +
		"gpg -q --batch --pinentry-mode loopback --passphrase " + passphrase + " --quick-gen-key 'Ada <ada@example.test>' ed25519"
	if out, err := box.Command("sh", "-c", setup).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Cleanup(func() { _ = box.Command("gpgconf", "--kill", "gpg-agent").Run() })
	box.Setenv("GPG_TTY", "/dev/null") // as inherited from the agent's terminal
	for _, preset := range []string{"classic", "agent"} {
		client := box.Serve("--preset", preset)
		reply := asking(t, client, "password", "git commit -qS --allow-empty -m signed && git log -1 --format='%G?'")
		box.WaitForScreen(reply.Fields["pane"], "Passphrase")
		send(t, client, reply.ID, line(passphrase)).ends(t, 0, "G\n")
	}
}
