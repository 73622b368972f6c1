//go:build agents

package agents

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// atClaude is a person with Claude Code, a mock model and a repository, who has not yet installed cuemux.
type atClaude struct {
	user
	model *model
}

func newClaude(t *testing.T) atClaude {
	c := atClaude{newUser(t), newModel(t, anthropic{"Bash"})}
	c.Setenv("ANTHROPIC_BASE_URL", c.model.URL)
	c.Setenv("ANTHROPIC_API_KEY", dummyKey)
	c.Setenv("SHELL", rig.Need(t, "bash"))
	c.Write(c.Home+"/.claude.json", asJSON(object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{dummyKey[len(dummyKey)-20:]}},
		"projects": object{c.Work: object{"hasTrustDialogAccepted": true}},
	}))
	c.Write(c.Home+"/.gitconfig", "[user]\nname = A\nemail = a@example.test\n")
	c.Write("web/src/app.js", "let a\n")
	c.Write("api/main.go", "package main\n")
	c.runs("git init -q -b main . && git add . && git commit -qm first")
	return c
}

// uses calls any tool of Claude Code, by its full name.
func uses(tool string, args object) step {
	return func(_ *model, out stream, _ *http.Request) {
		anthropic{}.block(out, object{"type": "tool_use", "id": out.id("toolu"), "name": tool, "input": object{}}, "tool_use", func(send func(object)) {
			send(object{"type": "input_json_delta", "partial_json": asJSON(args)})
		})
	}
}

func inBash(command string) step { return uses("Bash", object{"command": command}) }

// plays runs one turn without a screen, and returns the text of each tool's result.
func (c atClaude) plays(flags string, steps ...step) (results []string) {
	c.t.Helper()
	c.model.with(func() { c.model.results = nil })
	c.model.on("job-1", append(steps, says("Finished"))...)
	c.runs("claude -p job-1 --permission-mode manual " + flags + " </dev/null")
	c.model.with(func() {
		for _, raw := range c.model.results {
			blocks := make([]struct{ Text string }, 1)
			if json.Unmarshal([]byte(raw), &blocks[0].Text) != nil {
				_ = json.Unmarshal([]byte(raw), &blocks)
			}
			results = append(results, blocks[0].Text)
		}
	})
	return results
}

func TestOurFolderIsClaudes(t *testing.T) {
	checkout, _ := filepath.Abs("../../../..")
	for name, c := range map[string]struct{ setup, server string }{
		"installed": {"cuemux install claude", "mcp__cuemux"},
		"plugin":    {"claude plugin marketplace add '" + checkout + "'; claude plugin install cuemux@cuemux", "mcp__plugin_cuemux_cuemux"},
		"no hook":   {"claude mcp add --scope user cuemux -- cuemux serve", "mcp__cuemux"},
	} {
		t.Run(name, func(t *testing.T) {
			claude := newClaude(t)
			claude.runs(c.setup + "; mkdir ../extra")
			if name != "no hook" { // the hook must do without the transcript
				claude.Setenv("NO_TRANSCRIPT", "--no-session-persistence")
			}
			inZsh := func(command string) step { return uses(c.server+"__zsh", object{"command": command}) }
			const mark = "echo at=$PWD"
			both := []step{inBash(mark), inZsh(mark)}
			subagent := func(args object) []step {
				args["description"], args["prompt"], args["run_in_background"] = "help", "help", false
				return []step{uses("Agent", args), inBash("cd ./*b* || cd src"), inZsh("cd ./*b* || cd src"), both[0], both[1], says("Helped")}
			}
			var steps []step
			var want []string
			expect := func(pattern string, then ...step) { steps, want = append(steps, then...), append(want, pattern) }
			agree := func(pattern string, before ...step) {
				expect(pattern, append(before, both[0])...)
				expect(pattern, both[1])
			}
			expectSubagent := func(pattern string, args object) {
				steps, want = append(steps, subagent(args)...), append(want, pattern, pattern)
			}
			agree("work/web", inBash("cd web"))
			expect("work/web/src", inZsh("cd src"), both[1])
			expectSubagent("work/web", object{})
			expectSubagent("work/.claude/worktrees/agent-*", object{"isolation": "worktree"})
			expect("work/web/src", both[1])
			agree("work/api", inBash("cd ../api"))
			agree("extra", inBash("cd ../../extra"))
			agree("work", inBash("cd /usr"))
			expect("extra", inZsh("cd ../extra"), both[1])
			agree("work/.claude/worktrees/w", uses("EnterWorktree", object{"name": "w"}))
			agree("work/.claude/worktrees/w", inBash("cd /usr"), inZsh("cd web"), inZsh("cd /usr"))
			agree("work", uses("ExitWorktree", object{"action": "keep"}))

			results := claude.plays("$NO_TRANSCRIPT --add-dir ../extra --allowedTools Bash,Agent,EnterWorktree,ExitWorktree,"+c.server, steps...)
			var got []string
			for _, result := range results {
				if line, _, _ := strings.Cut(result, "\n"); strings.HasPrefix(line, "at=") {
					got = append(got, strings.TrimPrefix(line, "at="+claude.Root+"/"))
				}
			}
			for i, pattern := range want {
				if fits, _ := filepath.Match(pattern, strings.Join(got[min(i, len(got)):min(i+1, len(got))], "")); !fits {
					t.Fatalf("folder %d:\ngot  %q\nwant %q\n%s", i, got, want, strings.Join(results, "\n--\n"))
				}
			}
		})
	}
}
