//go:build agents

package agents

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// crew is Claude Code, Codex and Gemini in one repository, each with a model of its own.
type crew struct {
	t      *testing.T
	box    *rig.Box
	models map[string]*model
	// client is nil where a person does the job from the command line.
	client            *rig.Client
	calls, characters int
}

func newCrew(t *testing.T) *crew {
	c := &crew{t: t, box: rig.New(t), models: map[string]*model{}}
	c.box.Setenv("PATH", os.Getenv("CUEMUX_AGENTS_BIN")+":"+os.Getenv("PATH"))
	c.box.Setenv("TMPDIR", c.box.Root)
	for _, p := range programs {
		c.models[p.name] = newModel(t, p.dialect)
		p.configure(c.box, c.models[p.name].URL, map[string]string{"CUEMUX_HOME": c.box.State, "CUEMUX_TMUX_SOCKET": c.box.Socket})
	}
	c.sh(`git config --global user.name Test; git config --global user.email test@example.com
		git init -qb main; echo start >shared; git add .; git commit -qm first`)
	return c
}

func (c *crew) sh(script string) string {
	c.t.Helper()
	out, err := c.box.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// do takes one step, as a tool call or as a command, whose reply must have these words.
func (c *crew) do(tool string, args rig.Args, command []string, words ...string) {
	c.t.Helper()
	var reply string
	switch {
	case c.client != nil:
		result := c.client.Try(tool, args)
		reply = result.Text + strings.Join(result.Extra, "")
	case command == nil:
		return
	default:
		out, _ := c.box.Command(c.box.Cuemux, command...).CombinedOutput()
		reply = string(out)
	}
	c.calls, c.characters = c.calls+1, c.characters+len([]rune(reply))
	c.t.Log(tool, reply)
	if at := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(reply, word) }); at >= 0 {
		screen, _ := c.box.TryTmux("capture-pane", "-p", "-t", fmt.Sprint(":", cmp.Or(args["target"], args["label"], args["worktree"])))
		c.t.Fatalf("the reply lacks %q:\n%s", words[at], strings.TrimSpace(screen))
	}
}

// runs has an agent's model answer a job by running a command in the agent's own shell.
func (c *crew) runs(agent, job, command string) {
	name := map[bool]string{true: "cmd", false: "command"}[agent == "codex"]
	c.models[agent].on(job, calls("", object{name: command}), says("Finished "+job))
}

func (c *crew) spawn(command, branch, prompt string) {
	c.t.Helper()
	c.do("tabs_spawn", rig.Args{"command": command, "worktree": branch, "prompt": prompt}, []string{"spawn", command, "-w", branch, "-p", prompt}, branch)
}

func (c *crew) wait(labels []string, words ...string) {
	c.t.Helper()
	c.do("tabs_wait", rig.Args{"targets": labels, "all": true, "timeout": 120}, append([]string{"wait", "--all", "--timeout", "120"}, labels...), words...)
}

func (c *crew) ask(label, job string) {
	c.t.Helper()
	c.do("tabs_dispatch", rig.Args{"target": label, "text": job, "wait": 120}, []string{"dispatch", label, job, "--wait", "120"}, "Finished "+job)
}

func (c *crew) merge(label string, words ...string) {
	c.t.Helper()
	c.do("tabs_close", rig.Args{"target": label, "merge": true}, []string{"merge", label}, words...)
}

// Three workers, a question, a crash of tmux in mid-turn, a conflict, and three merges.
func TestTheWholeJob(t *testing.T) {
	for _, who := range []string{"an agent", "a person"} {
		t.Run(who, func(t *testing.T) {
			c := newCrew(t)
			if who == "an agent" {
				c.client = c.box.Serve()
			}
			c.runs("claude", "job-1", "echo fix >shared; git commit -qam fix")
			c.runs("codex", "job-2", "touch manual; git add manual; git commit -qm manual")
			c.spawn("claude --permission-mode manual --allowedTools Bash", "fix", "job-1")
			c.spawn("codex", "docs", "job-2")
			c.spawn("gemini --yolo", "tests", "job-3 HOLD")
			c.wait([]string{"fix", "docs"}, "Finished job-1", "blocked", "git add manual")
			c.do("tabs_send_keystroke", rig.Args{"target": "docs", "key": "y"}, []string{"answer", "docs", "y"})
			c.wait([]string{"docs"}, "Finished job-2")

			rig.Eventually(t, func() error { // Gemini holds a message back while it starts.
				if len(c.models["gemini"].received("job-3")) == 0 {
					return fmt.Errorf("the turn of job-3 has not begun")
				}
				return nil
			})
			c.box.Tmux("kill-server")
			c.wait([]string{"fix", "docs", "tests"}, "lost", "resume")
			c.do("tabs_spawn", rig.Args{"label": "fix", "resume": true}, nil, "idle")
			c.do("tabs_spawn", rig.Args{"label": "docs", "resume": true}, nil, "idle")
			c.do("tabs_spawn", rig.Args{"label": "tests", "resume": true}, []string{"resume", "--all"}, "idle", "interrupted", "job-3 HOLD")
			c.runs("gemini", "job-4", "echo tests >shared; git commit -qam tests")
			c.ask("tests", "job-4")

			const gone = "the worktree and the branch were removed"
			c.merge("fix", gone)
			c.merge("docs", gone)
			c.merge("tests", "conflicts with main in shared")
			c.runs("gemini", "job-5", "git merge main; echo both >shared; git commit -qam both")
			c.ask("tests", "job-5")
			c.merge("tests", gone)

			if left := c.sh("cat shared; ls -A; git branch; git status -s; git worktree list | grep -c ."); left != "both\n.git\nmanual\nshared\n* main\n1" {
				t.Errorf("the repository has\n%s", left)
			}
			if windows, err := c.box.TryTmux("list-windows", "-a", "-F", "#S:#W"); err == nil && windows != "" {
				t.Errorf("windows are left: %s", windows)
			}
			if t.Logf("%d calls, %d characters", c.calls, c.characters); c.calls > 22 || c.characters > 10000 {
				t.Error("the job took more than 22 calls or 10,000 characters")
			}
		})
	}
}
