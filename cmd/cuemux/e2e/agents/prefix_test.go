//go:build agents

package agents

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
	"cuemux/panes/shell"
)

// bashCommands are written as models write them.
var bashCommands = []string{
	`ls`, `echo hi`, `echo "it's" 'a "b"' \$HOME`, `echo $'a\tb' "\\n" '!x' a\ b`, `printf '%s\n' "$(echo nested "$(echo deep)")"`, "echo `echo old`",
	`echo é 日本語 🙂`, `echo a # a comment`, "echo one \\\n  two", "echo first\necho second", `echo "a && eval 'b' && pwd -P >| c"`, `  echo spaces  `,
	"cat <<EOF\n$((6 * 7)) 'quoted'\nEOF", "cat <<'EOF' > note.txt\n$x `y` \\\nEOF\ncat note.txt", "python3 - <<'PY'\nprint('a\\nb')\nPY", `cat <<< here`, `wc -l < web/src/app.js`,
	`cd web`, `cd src && ls`, `cd ..; false`, `(cd ..); pwd`, `cd ../..`, `cd /usr`, `cd nowhere`, `mkdir -p 'a b' && cd 'a b'`, `cd .. && pushd api`, `cd ..; exit 0`, `cd ..`,
	`true`, `false`, `exit 3`, `exit 125`, `no-such-program`, `./api`, `if then`, `echo 'open`, `sh -c 'kill -TERM $$'`, `false | true`, `set -e; false; echo on`, `set -o pipefail; false | true`,
	`echo out; echo err >&2; echo out`, `printf 'no newline'`, `printf 'a\r\nb\rc\n'`, `printf '\033[31mred\033[0m\n'`, `printf 'a\0b\377\376'`, `head -c 3000 /bin/ls`,
	`seq 2000`, `seq 200000`, `head -c 100000 /dev/zero | tr '\0' x`, `yes | head -2`, `seq 5 | grep 3`, `seq 3 | tail -1 | tee /dev/null`,
	`cat`, `read x; echo $?`, `test -t 0 || test -t 1 || test -t 2 || echo none`, `echo $0 $SHLVL`, `umask; ulimit -n`, `echo $GIT_EDITOR $CLAUDECODE $TERM ${PAGER-unset} ${NO_COLOR-unset}`,
	`export KEPT=1`, `echo ${KEPT-gone}`, `greet you`, `ll api | wc -l`, `a=(x y); echo ${a[1]}`, `echo *.none`, `for i in 1 2; do echo $i; done`, `trap 'echo bye' EXIT; echo hello`,
	`grep -rn let web`, `find api -name '*.go'`, `git status --short`, `git log --format=%s`, `git commit --allow-empty -q`,
	`sleep 0.2 & wait; echo waited`, `nohup sh -c 'echo x > late' > /dev/null 2>&1 &`, `exec echo replaced`, `pgrep -f no-such-server || echo stopped`, `echo 'Waiting: '; sleep 1; echo done`,
}

// changing matches what differs between any two runs.
var changing = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\bb[a-z0-9]{8}\b|cx\d+|claude-[0-9a-f]{4}-cwd|snapshot-\w+-\w+`)

func TestClaudesBashIsTheSameInCuemux(t *testing.T) {
	for _, program := range []string{"bash", "zsh"} {
		t.Run(program, func(t *testing.T) {
			var commands []string
			var steps []step
			for _, command := range bashCommands {
				if commands = append(commands, command); strings.Contains(command, "cd ") {
					commands = append(commands, "pwd")
				}
			}
			for _, command := range commands {
				steps = append(steps, inBash(command))
			}
			play := func(install string) (atClaude, []string) {
				c := newClaude(t)
				c.Setenv("SHELL", rig.Need(t, program))
				c.Write(c.Home+"/."+program+"rc", "alias ll='ls -l'\ngreet() { echo \"hello $1\"; }\n")
				c.runs(install)
				return c, c.plays("--allowedTools Bash", steps...)
			}
			_, want := play("true")
			c, got := play("cuemux install claude")
			if len(got) != len(steps) || len(want) != len(steps) {
				t.Fatalf("%d and %d results of %d", len(got), len(want), len(steps))
			}
			for i := range want {
				if changing.ReplaceAllString(got[i], "") != changing.ReplaceAllString(want[i], "") {
					t.Errorf("%s:\ngot  %.600q\nwant %.600q", commands[i], got[i], want[i])
				}
			}
			listed := c.taskTexts()
			for i, command := range commands {
				if !listed[command] {
					t.Errorf("no task for %q; Claude got %.200q", command, got[i])
				}
			}
		})
	}
}

// taskTexts returns the commands of the project's tasks.
func (c atClaude) taskTexts() map[string]bool {
	texts := map[string]bool{}
	records, _ := filepath.Glob(c.State + "/tasks/*/task.json")
	for _, path := range records {
		text, _ := os.ReadFile(path)
		if record := rig.Decode[struct{ Command, Project string }](c.t, string(text)); record.Project == c.Work {
			texts[record.Command] = true
		}
	}
	return texts
}

const waits = `sh -c 'echo $$ > pid; echo started; exec sleep 300'`

// awaitEnd waits until the process of the command waits has been there, and is gone.
func (c atClaude) awaitEnd() {
	c.t.Helper()
	rig.Eventually(c.t, func() error {
		text, err := os.ReadFile(c.Work + "/pid")
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		if p, gone := proc.Get(pid); gone == nil && p.State != proc.Zombie {
			return fmt.Errorf("%+v still runs", p)
		}
		return err
	})
	_ = os.Remove(c.Work + "/pid")
}

func TestClaudeStillEndsAndBackgroundsItsCommands(t *testing.T) {
	play := func(install string) (atClaude, []string) {
		c := newClaude(t)
		c.runs(install)
		results := c.plays("--allowedTools Bash",
			uses("Bash", object{"command": "echo early; until [ -e go ]; do sleep 0.1; done; echo late", "run_in_background": true}),
			inBash(`touch go; until grep -rqs late "$TMPDIR"/claude-*/*/*/tasks; do sleep 0.1; done; grep -rhs 'early\|late' "$TMPDIR"/claude-*/*/*/tasks | sort -u`))
		c.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1") // or a timeout only moves it to the background
		results = append(results[:2], c.plays("--allowedTools Bash", uses("Bash", object{"command": waits, "timeout": 3000}))...)
		c.awaitEnd()
		return c, results
	}
	_, want := play("true")
	c, got := play("cuemux install claude")
	if a, b := changing.ReplaceAllString(fmt.Sprint(got), ""), changing.ReplaceAllString(fmt.Sprint(want), ""); a != b || !strings.Contains(a, "early\nlate") {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	c.model.on("job-2", inBash(waits))
	pane := c.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "120", "-y", "40", "-c", c.Work,
		"env", "-i", "sh", "-c", "exec env "+quotedEnv(c.Env)+" claude job-2 --permission-mode manual --allowedTools Bash")
	c.WaitForScreen(pane, "started\n")
	c.runs("cuemux ls", "running", "sh -c 'echo $$ > pid")
	c.Tmux("send-keys", "-t", pane, "Escape")
	c.awaitEnd()
}

func quotedEnv(env []string) string {
	var words []string
	for _, entry := range env {
		words = append(words, shell.Quote(entry))
	}
	return strings.Join(words, " ")
}

func TestClaudesBashOutlivesCuemux(t *testing.T) {
	c := newClaude(t)
	c.Write(c.Home+"/.claude/settings.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "! grep -q forbidden || { echo \"my hook$CUEMUX_TASK.\" >&2; exit 2; }"}]}]}}`)
	c.runs("cuemux install claude; claude mcp add --scope user other -e api-key=kept -e CUEMUX_BACKEND=pty -e CUEMUX_HOME=$HOME/other -- " + c.Cuemux + " serve")
	const how = `echo "as ${CUEMUX_TASK:+a task} in ${PWD##*/}"`
	others := []step{inBash("echo forbidden"), uses("mcp__other__zsh", object{"command": "printenv api-key"})}
	for _, stage := range []struct{ before, flags, want string }{
		{"true", "", "as a task in web"},
		{"tmux -S $CUEMUX_TMUX_SOCKET kill-server", "", "as a task in web"},
		{"claude mcp remove cuemux", "", "as a task in web"},
		{`rm -r "$CUEMUX_HOME"; touch "$CUEMUX_HOME"`, "", " in web"},
		{"rm " + c.Bin + "/cuemux", "", "as  in web"},
	} {
		c.runs(stage.before)
		got := c.plays("--allowedTools Bash,mcp__other", append([]step{inBash("cd web"), inBash(how)}, others...)...)
		if len(got) != 4 || !strings.HasSuffix(got[1], stage.want) || !strings.Contains(got[2], "my hook.") || !strings.HasPrefix(got[3], "kept\n") {
			t.Errorf("after %s: %q", stage.before, got)
		}
		if stage.before == "claude mcp remove cuemux" {
			c.runs(`test "$(cuemux ls | grep -c 'echo "as')" = 3`) // in one project, despite the cd
		}
	}
}

func TestACommandStaysInClaudesSandbox(t *testing.T) {
	rig.Need(t, "socat")
	c := newClaude(t)
	c.Write(c.Home+"/.claude/settings.json", `{"sandbox": {"enabled": true, "network": {"allowAllUnixSockets": true}}}`)
	c.runs("cuemux install claude")
	got := c.plays("--allowedTools Bash", inBash(`touch inside; touch ~/outside; echo "task=$CUEMUX_TASK."`))
	if _, err := os.Stat(c.Home + "/outside"); err == nil || !strings.Contains(got[0], "task=.") || len(c.taskTexts()) > 0 {
		t.Errorf("it left the sandbox: %q", got)
	}
	c.runs("test -e inside")
}

func TestAPasswordPromptInClaudesBashComesBack(t *testing.T) {
	c := newClaude(t)
	c.runs("cuemux install claude; ssh-keygen -q -t ed25519 -N made-up-words -C mine -f key")
	answer := func(m *model, out stream, r *http.Request) {
		var id string
		m.with(func() { id = regexp.MustCompile(`task_id=\w+|$`).FindString(strings.Join(m.results, "")) })
		calls("zsh_send", object{"task_id": strings.TrimPrefix(id, "task_id="), "input": "made-up-words"})(m, out, r)
	}
	got := c.plays("--allowedTools Bash,mcp__cuemux", inBash("ssh-keygen -y -f key"), answer)
	if !strings.Contains(got[0], "Enter passphrase") || !strings.Contains(got[0], "waiting=password") || !strings.Contains(got[1], "ssh-ed25519") {
		t.Errorf("got %q", got)
	}
}

func TestTheCauseOfALongFailureReachesClaude(t *testing.T) {
	c := newClaude(t)
	c.runs("cuemux install claude")
	c.Write("suite", "#!/bin/sh\npass() { seq -f 'ok   case %g passed' $1; }\npass $1; echo 'sum.go:7:2: error: undefined: total'; pass $1; exit 1\n")
	for _, command := range []string{"./suite 500", "./suite 20000"} {
		c.plays("--allowedTools Bash", inBash(command))
		c.model.with(func() {
			if times := strings.Count(c.model.lastRequest, "undefined: total"); times != 1 {
				t.Errorf("%s: the model got the cause %d times", command, times)
			}
		})
	}
}

func TestClaudeRestoresADeletedWrapper(t *testing.T) {
	c := newClaude(t)
	c.runs("cuemux install claude; mv ~/.claude/cuemux-shell ~/written")
	if got := c.plays("--allowedTools Bash", inBash(`echo "as ${CUEMUX_TASK:+a task}"`)); len(got) != 1 || got[0] != "as a task" {
		t.Errorf("got %q", got)
	}
	c.runs("cmp ~/.claude/cuemux-shell ~/written")
}
