package secrets

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestEverySourceIsMaskedByItsName(t *testing.T) {
	box, m := newBox(t), newMaker(1)
	given, fromRC, argument, dotenv, password, nested, aws, token := m.value(24), m.value(24), m.value(24), m.value(24), m.value(12), m.value(24), m.value(40), m.token()
	pem, keyLines := m.privateKey()
	box.Setenv("SERVICE_TOKEN", given)
	box.Setenv("SHELL", rig.Need(t, "zsh"))
	box.Write(box.Home+"/.zshrc", "export RC_API_KEY="+fromRC+"\n")
	box.Write(box.Home+"/.aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = "+aws+"\n")
	box.Write(box.Home+"/.ssh/id_ed25519", pem)
	box.Write(".env", "PORT=8080\nDEBUG=true\nSTRIPE="+dotenv+" # live\nDATABASE_URL=postgres://app:"+password+"@db/shop\nDB_PASSWORD=postgres\n")
	box.Write("apps/web/.env.local", "export SESSION_SECRET='"+nested+"'\n")
	box.Write("notes", "the token is "+token+"\n")
	c := box.Serve()
	for command, want := range map[string]string{
		"env | grep -E 'SERVICE|RC_API|CALL' | sort": "CALL_SECRET=" + maskOf("CALL_SECRET") + "\nRC_API_KEY=" + maskOf("RC_API_KEY") + "\nSERVICE_TOKEN=" + maskOf("SERVICE_TOKEN") + "\n",
		"cat .env": "PORT=8080\nDEBUG=true\nSTRIPE=" + maskOf("STRIPE@.env") + " # live\nDATABASE_URL=postgres://app:" + maskOf("DATABASE_URL@.env") +
			"@db/shop\nDB_PASSWORD=" + maskOf("DB_PASSWORD@.env") + "\n",
		"grep -rho \"'.*'\" apps":                        "'" + maskOf("SESSION_SECRET@apps/web/.env.local") + "'\n",
		"cut -sd= -f2 ~/.aws/credentials":                " eu-west-1\n " + maskOf("aws_secret_access_key@~/.aws/credentials") + "\n",
		"sed -n 3p ~/.ssh/id_ed25519":                    maskOf("~/.ssh/id_ed25519") + "\n",
		"(cat .env notes; echo last) | tail -1":          "last\n",
		"cat notes":                                      "the token is " + maskOf("github-token") + "\n",
		"echo psql -U postgres -p 8080 true":             "psql -U postgres -p 8080 true\n",
		"echo $SERVICE_TOKEN | tee copy | wc -c | xargs": "25\n",
		": " + given + strings.Repeat(" long", 1000):     "",
		": -H 'X: " + token + "'":                        "",
	} {
		equal(t, c.Zsh(command, rig.Args{"env": "CALL_SECRET=" + argument, "description": "with " + given}).Output, want)
	}
	copied, _ := os.ReadFile(box.Work + "/copy")
	equal(t, string(copied), given+"\n")
	equal(t, run(t, box, box.Cuemux, "run", "cat notes"), "the token is "+token+"\n")
	all := append([]string{given, fromRC, argument, dotenv, password, nested, aws, token}, keyLines...)
	hides(t, "zsh_tasks", c.Text("zsh_tasks", nil), all...)
	hides(t, "an error", c.Fails("zsh", rig.Args{"command": "true", "cwd": given}), all...)
	c.Close()
	stateHides(t, box, all...)
}

func TestAnyPaneIsMaskedForTheModelAndWholeForThePerson(t *testing.T) {
	t.Parallel()
	box, m := rig.New(t), newMaker(2)
	dotenv, persons := m.value(50), m.value(32)
	box.Write(".env", "VENDOR="+dotenv+"\n")
	pane := box.Tmux("-f", os.DevNull, "new-session", "-d", "-x", "40", "-P", "-F", "#{pane_id}", "-c", box.Work, "-e", "OWN_API_KEY="+persons, "-e", "PS1=$ ", "bash --norc")
	box.WaitForScreen(pane, "$")
	box.Tmux("send-keys", "-t", pane, "env | grep OWN; cat .env", "Enter")
	box.WaitForScreen(pane, dotenv)
	c := box.Serve()
	for tool, args := range map[string]rig.Args{
		"tabs_search": {"target": pane, "pattern": "VENDOR"}, "tabs_peek": {"target": pane}, "get_last_command": {"pane": pane},
		"execute_command": {"pane": pane, "command": "fold -w 30 .env; env | grep OWN"},
	} {
		reply := c.Text(tool, args)
		hides(t, tool, reply, dotenv, persons)
		contains(t, reply, maskOf("VENDOR@.env"))
	}
	r := c.Zsh("cat .env; read line", rig.Args{"pty": true})
	box.WaitForScreen(r.Fields["pane"], dotenv)
	screen := c.Text("zsh_poll", rig.Args{"task_id": r.ID, "screen": true, "wait": 0})
	hides(t, "the screen", r.Output+screen, dotenv)
	contains(t, screen, maskOf("VENDOR@.env"))
	stateHides(t, box, dotenv, persons)
}

func TestADiffHidesTheValuesThatAreGone(t *testing.T) {
	box, old := newBox(t), newMaker(9).value(24)
	box.Write(".env", "VENDOR="+old+"\n")
	id := box.Serve().Zsh("echo PORT=1 > .env").ID
	patch := run(t, box, box.Cuemux, "diff", id)
	hides(t, "the patch", patch, old)
	contains(t, patch, "-VENDOR="+maskOf("VENDOR@.env"), "+PORT=1")
}

func TestANoticeIsMasked(t *testing.T) {
	box, secret := newBox(t), newMaker(3).value(24)
	box.Setenv("CUEMUX_NOTIFY", "on")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "0")
	box.Settings(fmt.Sprintf("[notify]\ndesktop = false\ncommand = ['sh', '-c', 'cat > %s/n; mv %[1]s/n %[1]s/notice']\n", box.Root))
	box.Serve().Zsh(`read -p "Revoke $OLD_KEY? [y/N] " a # `+secret, rig.Args{"env": "OLD_KEY=" + secret})
	var notice []byte
	rig.Eventually(t, func() (err error) {
		notice, err = os.ReadFile(box.Root + "/notice")
		return err
	})
	hides(t, "the notice", string(notice), secret)
	contains(t, string(notice), "Revoke "+maskOf("OLD_KEY"))
}

// Each secret is printed in pieces, with a poll between them, at a random place
// in other text, and perhaps coloured or wrapped.
func TestPlantedSecretsReachNoReplyLogOrRecord(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			box, m := newBox(t), newMaker(100+seed)
			pem, secrets := m.privateKey()
			plants := []string{m.value(12 + m.IntN(60)), m.value(12 + m.IntN(60)), m.token(), "sk-proj-" + m.value(120)}
			secrets = append(secrets, plants...)
			box.Setenv("PLANTED_TOKEN", plants[0])
			box.Write(".env", "ANYTHING="+plants[1]+"\n")
			var pieces []string
			for i := range 10 {
				plant := append(plants, pem)[i%5]
				cut := 1 + m.IntN(len(plant)-1)
				before := strings.Repeat("some ordinary text\n", m.IntN(3)*m.IntN(2000)) + strings.Repeat("word ", m.IntN(30))
				switch {
				case i == 5:
					pieces = append(pieces, before+plant[:cut]+"\n"+plant[cut:]+"\n")
				case i > 5 && i < 9:
					pieces = append(pieces, before+"\x1b[31m"+plant[:cut], "\x1b[0m"+plant[cut:]+"\n")
				default:
					pieces = append(pieces, before+plant[:cut], plant[cut:]+"\n")
				}
			}
			for i, piece := range pieces {
				box.Write(fmt.Sprintf("%s/piece%02d", box.Root, i), piece)
			}
			c := box.Serve()
			r := c.Zsh(`for f in ../piece??; do cat $f; : > $f.out; until [ -e $f.go ]; do sleep 0.01; done; done`, rig.Args{"pty": seed%2 == 1, "yield_after": 0})
			replies := r.Output
			for i := range pieces {
				name := fmt.Sprintf("%s/piece%02d", box.Root, i)
				rig.Eventually(t, func() error { _, err := os.Stat(name + ".out"); return err })
				replies += c.Poll(r.ID, rig.Args{"wait": 0}).Output
				box.Write(name+".go", "")
			}
			replies += c.Poll(r.ID).Output
			hides(t, "a reply", replies, secrets...)
			log := run(t, box, box.Cuemux, "logs", r.ID)
			if masks := strings.Count(log, "[masked:"); masks != 8+2*4 {
				t.Errorf("the log has %d masks", masks)
			}
			stateHides(t, box, secrets...)
		})
	}
}

func TestWhatTheRepositoryTracksStaysWhole(t *testing.T) {
	box, m := newBox(t), newMaker(4)
	fixture, former, shared, pasted := m.token(), m.token(), m.value(24), m.token()
	pem, _ := m.privateKey()
	box.Write(".gitignore", ".env\n")
	box.Write(".env", "API_KEY="+shared+"\n")
	box.Write("fixtures", fixture+"\n"+shared+"\n"+pem+"A mask looks like "+maskOf("NAME")+"\n")
	box.Write("old", former+"\n")
	run(t, box, "sh", "-c", "git init -q && git config user.name A && git config user.email a@example.test && git add . && git commit -qm one && git rm -q old && git commit -qm two")
	c := box.Serve()
	for _, command := range []string{"cat fixtures .env", "git log -p", "echo '" + maskOf("NAME") + "'"} {
		r := c.Zsh(command)
		equal(t, r.Output, run(t, box, "sh", "-c", command))
	}
	box.Write("fixtures", pasted+"\n")
	hides(t, "a key that is not yet committed", c.Zsh("git diff").Output, pasted)
}

func TestWorkOnThisRepositoryGetsNoMask(t *testing.T) {
	box, m := newBox(t), newMaker(5)
	for name, value := range map[string]string{"API_KEY": m.value(32), "DB_PASSWORD": "password", "AUTH_TOKEN": "true", "SESSION_KEY": "session"} {
		box.Setenv(name, value)
	}
	here, _ := os.Getwd()
	goEnv := goEnvironment(t)
	c := box.Serve()
	for _, command := range []string{"git -c safe.directory='*' log -p -n 300 ':/'", "go list -deps -f '{{.ImportPath}} {{.Module}}' cuemux/cmd/cuemux", "go test -v cuemux/prompts/mask"} {
		r := c.Zsh(command, rig.Args{"cwd": here, "env": goEnv})
		equal(t, r.Fields["exit"], "0")
		log := run(t, box, box.Cuemux, "logs", r.ID)
		if strings.HasPrefix(command, "git") { // which shows the masks that the manual and the tests write out
			plain := box.Command("sh", "-c", command)
			plain.Dir = here
			out, _ := plain.Output()
			if got, want := strings.Count(log, "[masked:"), strings.Count(string(out), "[masked:"); got != want {
				t.Errorf("%s has %d masks", command, got-want)
			}
		} else if strings.Contains(log+r.Output, "[masked:") {
			t.Errorf("%s has a mask: %.2000s", command, log)
		}
	}
}

func TestThePersonCanOptOut(t *testing.T) {
	box, m := newBox(t), newMaker(6)
	shown, hidden := m.token(), m.value(24)
	box.Setenv("DEMO_TOKEN", shown)
	box.Setenv("REAL_TOKEN", hidden)
	c := box.Serve()
	const command = "echo $DEMO_TOKEN $REAL_TOKEN"
	box.Settings("[secrets]\nshow = ['DEMO_TOKEN']\n")
	equal(t, c.Zsh(command).Output, shown+" "+maskOf("REAL_TOKEN")+"\n")
	box.Settings("[secrets]\nmask = false\n")
	equal(t, c.Zsh(command+" '"+maskOf("A")+"'").Output, shown+" "+hidden+" "+maskOf("A")+"\n")
}

// goEnvironment lets go use the caches that it has built this test with.
func goEnvironment(t *testing.T) (env []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "CGO_ENABLED"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range strings.Split(strings.TrimSpace(string(out)), "\n") {
		env = append(env, names[i]+"="+value)
	}
	return append(env, "GOFLAGS=-buildvcs=false -vet=off", "GOPROXY=off", "GOTOOLCHAIN=local", "GOTELEMETRY=off")
}
