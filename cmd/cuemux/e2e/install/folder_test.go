package install_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// claude plays Claude Code: it runs the hooks that are installed, and then makes the call.
type claude struct {
	*rig.Client
	t     *testing.T
	box   *rig.Box
	calls int
	// conversation, dir and subagent are what it tells the hooks.
	conversation, dir, subagent string
}

func asClaude(t *testing.T, installed bool) *claude {
	t.Parallel()
	box := rig.New(t)
	for _, dir := range []string{"build", "web/build", "web/src", "api", "a b"} {
		box.Write(dir+"/file", "")
	}
	if installed {
		install := box.Command(box.Cuemux, "install", "claude")
		install.Env = append(install.Env, "PATH="+box.Bin)
		expect(t, install, 0, "Set hooks")
	}
	return &claude{Client: box.ConnectAs(mcpclient.Identity{Name: "claude-code"}), t: t, box: box, conversation: "one", dir: box.Work}
}

func (c *claude) runHooks(event, tool, call string) {
	c.t.Helper()
	var settings struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}
	text, _ := os.ReadFile(c.box.Home + "/.claude/settings.json")
	_ = json.Unmarshal(text, &settings)
	input, _ := json.Marshal(map[string]string{
		"hook_event_name": event, "session_id": c.conversation, "agent_id": c.subagent, "cwd": c.dir, "tool_name": tool, "tool_use_id": call,
	})
	for _, group := range settings.Hooks[event] {
		if regexp.MustCompile(group.Matcher).MatchString(tool) {
			hook := c.box.Command("sh", "-c", group.Hooks[0].Command)
			hook.Stdin = strings.NewReader(string(input))
			if got := expect(c.t, hook, 0); got.stdout != "" {
				c.t.Errorf("the hook answers %q", got.stdout)
			}
		}
	}
}

func (c *claude) call(tool string, args rig.Args) mcpclient.Reply {
	c.t.Helper()
	c.calls++
	id := fmt.Sprint("toolu_", c.calls)
	c.runHooks("PreToolUse", "mcp__cuemux__"+tool, id)
	args["_meta"] = rig.Args{"claudecode/toolUseId": id}
	return mcpclient.ParseReply(c.Try(tool, args).Text)
}

func (c *claude) zsh(command string) mcpclient.Reply {
	c.t.Helper()
	return c.call("zsh", rig.Args{"command": command})
}

// moves is a cd in Claude's own Bash.
func (c *claude) moves(dir string) {
	c.dir = c.box.Work + dir
	c.runHooks("CwdChanged", "", "")
}

// isIn checks where the next command starts, by its path below the project.
func (c *claude) isIn(dir, after string) {
	c.t.Helper()
	if got := c.zsh("pwd").Output; got != c.box.Work+dir+"\n" {
		c.t.Errorf("after %s it is in %q, want %q", after, got, dir)
	}
}

func TestACdCarriesUnderClaudeCode(t *testing.T) {
	c := asClaude(t, false)
	c.zsh("cd web && ls")
	c.zsh("rm -rf build")
	if _, err := os.Stat(c.box.Work + "/web/build"); err == nil {
		t.Error("web/build is still there")
	}
	read(t, c.box.Work+"/build/file")
}

func TestWhichCdCarries(t *testing.T) {
	c := asClaude(t, false)
	if err := os.Symlink("web/src", c.box.Work+"/link"); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		args            rig.Args
		cwd, next, then string
	}{
		{rig.Args{"command": "true"}, "", "", ""},
		{rig.Args{"command": "cd web"}, "./web", "", "/web"},
		{rig.Args{"command": "(cd src); true"}, "./web", "", "/web"},
		{rig.Args{"command": "cd src; false"}, "./web/src", "./web", "/web"},
		{rig.Args{"command": "cd src", "background": true}, "./web/src", "./web", "/web"},
		{rig.Args{"command": "true", "cwd": "src"}, "./web/src", "./web", "/web"},
		{rig.Args{"command": "cd src", "session": "s"}, "./web/src", "", "/web"},
		{rig.Args{"command": "cd ${(L):-SRC}"}, "./web/src", "", "/web/src"},
		{rig.Args{"command": "cd /usr"}, "/usr", ".", ""},
		{rig.Args{"command": "pushd link"}, "./web/src", "", "/web/src"},
		{rig.Args{"command": "cd '../../a b' | cat; cd '../../a b'"}, "./a%20b", "", "/a b"},
		{rig.Args{"command": "cd .."}, ".", "", ""},
	} {
		command := fmt.Sprint(step.args)
		fields := c.call("zsh", step.args).Fields
		relative := strings.NewReplacer(c.box.Work, ".")
		if relative.Replace(fields["cwd"]) != step.cwd || relative.Replace(fields["next_cwd"]) != step.next {
			t.Errorf("%s: %v, want cwd=%s next_cwd=%s", command, fields, step.cwd, step.next)
		}
		c.isIn(step.then, command)
	}
}

func TestACdCarriesOnlyFromTheLatestCommand(t *testing.T) {
	c := asClaude(t, false)
	const asks = "printf 'Go on? '; read answer; cd "
	id := c.zsh(asks + "web").ID
	if sent := c.Text("zsh_send", rig.Args{"task_id": id, "input": "y"}); !strings.Contains(sent, "/web") {
		t.Errorf("the reply does not name the folder: %s", sent)
	}
	c.isIn("/web", "an answer")
	id = c.zsh(asks + "src").ID
	c.zsh("cd ../api")
	c.Text("zsh_send", rig.Args{"task_id": id, "input": "y"})
	c.isIn("/api", "an earlier command's end")
}

func TestACommandForAFolderThatHasGoneIsRefusedOnce(t *testing.T) {
	c := asClaude(t, false)
	c.zsh("cd web/src")
	if err := os.RemoveAll(c.box.Work + "/web/src"); err != nil {
		t.Fatal(err)
	}
	if reply := c.zsh("rm -rf build"); !strings.Contains(reply.Output, "is gone") {
		t.Errorf("got %+v", reply)
	}
	read(t, c.box.Work+"/web/build/file")
	c.isIn("/web", "the refusal")
}

func TestClaudesOwnShellMovesUs(t *testing.T) {
	c := asClaude(t, true)
	c.moves("/web")
	c.isIn("/web", "its cd")
	c.zsh("cd src")
	c.isIn("/web/src", "our cd")
	c.moves("/api")
	c.moves("/web")
	c.isIn("/web", "its trip away and back")
	c.zsh("cd src")
	c.conversation = "two"
	c.isIn("/web", "/clear")

	c.box.Write(".claude/worktrees/w/.git", "gitdir: "+c.box.Work+"/.git/worktrees/w\n")
	c.runHooks("PreToolUse", "EnterWorktree", "toolu_w")
	c.dir = c.box.Work + "/.claude/worktrees/w"
	c.isIn("/.claude/worktrees/w", "EnterWorktree")
	c.zsh("cd " + c.box.Work + "/web")
	c.isIn("/.claude/worktrees/w", "a cd out of the worktree")
}

func TestOneAgentsCdMovesNoOther(t *testing.T) {
	c := asClaude(t, true)
	c.zsh("cd web")
	c.subagent = "a1"
	c.isIn("", "the main agent's cd")
	if reply := c.zsh("cd api"); reply.Fields["next_cwd"] != c.box.Work {
		t.Errorf("got %+v", reply)
	}
	c.isIn("", "a subagent's own cd")
	c.subagent, c.dir = "a2", c.box.Work+"/api"
	c.isIn("/api", "a start in another folder")
	c.subagent, c.dir = "", c.box.Work
	c.isIn("/web", "the subagents")
}

func TestOtherClientsStartInTheProject(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write("web/file", "")
	for name, says := range map[string]string{"codex-mcp-client": "does not carry", "claude-code": "cd carries"} {
		if listing, _ := box.ConnectAs(mcpclient.Identity{Name: name}).Request(t.Context(), "tools/list", nil); !strings.Contains(string(listing), says) {
			t.Errorf("%s is not told %q", name, says)
		}
	}
	c := box.ConnectAs(mcpclient.Identity{Name: "codex-mcp-client"})
	if got := c.Text("zsh", rig.Args{"command": "cd web"}); !strings.Contains(got, " cwd="+box.Work+"/web next_cwd="+box.Work+"]") {
		t.Errorf("got %s", got)
	}
	if got := c.Text("zsh", rig.Args{"command": "pwd"}); !strings.HasPrefix(got, box.Work+"\n") || strings.Contains(got, "cwd=") {
		t.Errorf("got %s", got)
	}
}

func TestTheHookNeverBlocksACall(t *testing.T) {
	c := asClaude(t, true)
	for _, input := range []string{"", "{", `{"hook_event_name": "PreToolUse", "tool_name": "mcp__cuemux__zsh", "tool_use_id": "../../x", "cwd": 7}`} {
		hook := c.box.Command(c.box.Cuemux, "claude-hook")
		hook.Stdin = strings.NewReader(input)
		if got := expect(t, hook, 0); got.stdout != "" {
			t.Errorf("%s: it answers %q", input, got.stdout)
		}
	}
	settings := c.box.Home + "/.claude/settings.json"
	c.box.Write(settings, strings.ReplaceAll(read(t, settings), c.box.Cuemux, c.box.Root+"/deleted"))
	c.isIn("", "the binary's removal")
}
