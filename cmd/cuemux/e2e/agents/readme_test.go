//go:build agents

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const resetScript = `#!/bin/bash
read -rp 'Reset the workspace? [y/N] ' answer
[ "$answer" = y ] || exit 2
git clean -fdxq -e reset.sh
seq -f 'test_%04g ... ok' 700; echo 'AssertionError: 41 != 42'; seq -f 'test_%04g ... ok' 701 5000
exit 1
`

// TestTheFirstTenMinutes follows the README's steps and its example, with each client as the agent.
func TestTheFirstTenMinutes(t *testing.T) {
	for _, client := range []string{"claude", "codex"} {
		t.Run(client, func(t *testing.T) {
			c := newClaude(t) // Codex too uses its repository.
			settings, turn := "~/.claude/settings.json", func(s step) string { return strings.Join(c.plays("--allowedTools Bash,mcp__cuemux", s), "") }
			if client == "codex" {
				settings, turn = "~/.codex/config.toml", codexTurns(c)
			}
			c.Write(".env", "MODE=test\n")
			c.Write("notes.md", "draft\n")
			c.Write("reset.sh", resetScript)

			install := exec.Command("make", "-C", "../../../..", "install", "HOSTS=", "PREFIX="+c.Home+"/.local")
			if out, err := install.CombinedOutput(); err != nil || os.Remove(c.Bin+"/cuemux") != nil {
				t.Fatalf("%v: %s", err, out)
			}
			c.Setenv("PATH", c.Home+"/.local/bin:"+os.Getenv("CUEMUX_AGENTS_BIN")+":"+os.Getenv("PATH"))
			c.runs("chmod +x reset.sh; cuemux install "+client+"; cuemux doctor", "ok       tmux")
			watching := c.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "120", "-y", "40", "-c", c.Work,
				"sh", "-c", "exec env -i "+quotedEnv(c.Env)+" cuemux attach -t") // as in a terminal outside tmux
			if client == "claude" {
				turn(inBash("git log --format=%s"))
				c.WaitForScreen(watching, "git log --format=%s")
			}

			asked := turn(calls("zsh", object{"command": "./reset.sh"}))
			id := regexp.MustCompile(`RUNNING task_id=(\w+) .*waiting=confirm`).FindStringSubmatch(asked)
			if id == nil {
				t.Fatalf("the agent got %s", asked)
			}
			c.WaitForScreen(watching, "Reset the workspace? [y/N]")
			c.Tmux("send-keys", "-t", watching, "Enter")
			c.WaitForScreen(watching, "task "+id[1])
			c.Tmux("send-keys", "-t", watching, "y", "Enter")

			ended := turn(calls("zsh_poll", object{"task_id": id[1]}))
			for _, want := range []string{"AssertionError: 41 != 42", "omitted", "exit=1", "deleted .env, notes.md"} {
				if !strings.Contains(ended, want) {
					t.Errorf("%q is not in %.3000s", want, ended)
				}
			}
			c.runs("test ! -e .env; cuemux undo; cat .env notes.md", "restored .env, notes.md", "MODE=test\ndraft\n")
			c.runs("cuemux uninstall " + client + "; ! grep -s cuemux " + settings)
		})
	}
}

// codexTurns sets up Codex, and returns a function that runs one step in it and returns its result.
func codexTurns(c atClaude) func(step) string {
	m := newModel(c.t, openAI{})
	c.Setenv("MOCK_KEY", dummyKey)
	c.Setenv("TMPDIR", strings.TrimSuffix(c.Write(c.Root+"/tmp/.keep", ""), "/.keep"))
	c.Write(c.Home+"/.codex/config.toml", fmt.Sprintf(`model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`, m.URL, c.Work))
	return func(s step) (result string) {
		m.with(func() { m.results = nil })
		m.on("job-1", s, says("Finished"))
		c.runs("codex exec --sandbox workspace-write job-1 </dev/null")
		m.with(func() { result = strings.Join(m.results, "") })
		return result
	}
}
