package secrets

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAREPLsLongLineIsMaskedBeforeItIsCut(t *testing.T) {
	box, secret := newBox(t), newMaker(11).value(200)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	box.Write(".env", "API_KEY="+secret+"\n")
	box.Write("long", strings.Repeat(secret+" ", 170)+"\n")
	pane := box.Tmux("-f", os.DevNull, "new-session", "-d", "-P", "-F", "#{pane_id}", "-c", box.Work, "-e", "PS1=$ ", "bash --norc")
	box.WaitForScreen(pane, "$")
	c := box.Serve()
	for _, reply := range []string{
		c.Text("execute_command", rig.Args{"pane": pane, "command": "cat long"}),
		c.Text("get_last_command", rig.Args{"pane": pane}),
		box.Serve().Text("get_last_command", rig.Args{"pane": pane}),
	} {
		hides(t, "the reply", reply, secret)
		contains(t, reply, maskOf("API_KEY@.env"))
	}
}

func TestManySecretsPushOutNoneThatIsInUse(t *testing.T) {
	box, m := newBox(t), newMaker(12)
	own, given := m.value(24), m.value(24)
	box.Setenv("OWN_TOKEN", own)
	c := box.Serve()
	for range 3 {
		first := m.value(24)
		dotenv := []byte("FIRST_KEY=" + first + "\n")
		for i := range 4100 {
			dotenv = fmt.Appendf(dotenv, "N%d_KEY=%s\n", i, m.value(24))
		}
		box.Write(".env", string(dotenv))
		out := c.Zsh(`echo $OWN_TOKEN $GIVEN_TOKEN; head -1 .env | cut -d= -f2`, rig.Args{"env": "GIVEN_TOKEN=" + given}).Output
		equal(t, out, maskOf("OWN_TOKEN")+" "+maskOf("GIVEN_TOKEN")+"\n"+maskOf("FIRST_KEY@.env")+"\n")
	}
}

func TestAnEnvFileThatAnEditToolOverwroteCanBeRestored(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		t.Run(fmt.Sprint("restarts=", restarts), func(t *testing.T) {
			box, secret := newBox(t), newMaker(13).value(24)
			dotenv := "API_KEY=" + secret + "\r\n"
			path := box.Write(".env", dotenv)
			c := box.Serve()
			seen := c.Zsh("cat .env")
			contains(t, seen.Notes, "never write one")
			equal(t, c.Zsh("cat .env").Notes, "")

			edited := seen.Output + "PORT=1\n"
			box.Write(".env", edited)
			if restarts {
				c.Close()
				c = box.Serve()
			}
			notes := c.Zsh("true").Notes
			saved := regexp.MustCompile(`mask of API_KEY@.env .* saved as (\S+):`).FindStringSubmatch(notes)
			if saved == nil {
				t.Fatalf("got %q", notes)
			}
			equal(t, run(t, box, "cat", path), edited)
			equal(t, run(t, box, "cat", saved[1]), dotenv)
			if info, err := os.Stat(saved[1]); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("the copy is not private: %v, %v", info, err)
			}
			again := c.Zsh("cat " + saved[1])
			hides(t, "the copy", again.Output, secret)
			if strings.Contains(again.Notes, "saved as") {
				t.Errorf("it is said twice: %s", again.Notes)
			}
		})
	}
}
