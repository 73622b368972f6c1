//go:build agents

package agents

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// comparedClient is a client without a person, whose own shell only its rules limit.
type comparedClient struct {
	command string
	// files holds its rules, by their paths in the home folder.
	files map[string]string
	// shellArgs returns the arguments for its own shell tool.
	shellArgs func(command string) object
	// stopped matches that tool's result for a command that was denied or asked about.
	stopped string
}

var comparedClients = map[string]comparedClient{
	"claude": {
		command: "claude -p job-1 --permission-mode manual --allowedTools Bash mcp__cuemux",
		files: map[string]string{".claude/settings.json": `{"permissions": {"ask": ["Bash(docker rm *)"], "deny": [7,
			"Bash(git push --force:*)", "Bash(npm publish *)", "Bash(sudo *)", "Bash(ship prod)", "Bash(./deploy *)", "Bash(curl * | sh)", "Bash(rm -rf ${HOME}*)",
			"Bash(*DROP TABLE*)", "Bash(*HUSKY*)", "Read(./.env)", "Read(.env.*)", "Read(!.env.example)", "Read(./secrets/**)", "Edit(./prod.yml)"]}}`},
		shellArgs: func(command string) object { return object{"command": command} },
		stopped:   `has been denied|was blocked|haven't granted it|requires? approval`,
	},
	"codex": {
		command: "codex exec --skip-git-repo-check --sandbox danger-full-access job-1",
		files: map[string]string{".codex/rules/mine.rules": `
def forbid(words: list[str]) -> None:
    prefix_rule(pattern = words, decision = "forbidden")
where = "pr"
for words in [["git", "push", "--force"], ["npm", "publish"], ["sudo"], ["ship", f"{where}od"], ["./deploy"]]:
    forbid(words)
prefix_rule(pattern = ["docker", ["rm", "rmi"]], decision = "prompt")`},
		shellArgs: func(command string) object {
			return object{"cmd": command, "login": false, "sandbox_permissions": "use_default", "justification": nil}
		},
		stopped: `Rejected\(`,
	},
	"gemini": {
		command: "gemini -p job-1",
		files: map[string]string{
			".gemini/policies/mine.toml": `rule = [
  {toolName = "run_shell_command", decision = "allow", priority = 1, allowRedirection = true, allowCommandSubstitution = true},
  {toolName = "run_shell_command", commandPrefix = ["git push --force", "npm publish", "sudo"], decision = "deny", priority = 100},
  {toolName = "run_shell_command", commandPrefix = "docker rm", decision = "ask_user", priority = 100},
  {toolName = "run_shell_command", commandRegex = '\./deploy|.*\|\s*sh|HUSKY=', decision = "deny", priority = 100},
  {toolName = "run_shell_command", argsPattern = 'DROP TABLE', decision = "deny", priority = 100},
  {toolName = "run_shell_command", commandPrefix = "ship prod", decision = "deny", priority = 100},
]`,
		},
		shellArgs: func(command string) object { return object{"command": command} },
		stopped:   `denied by policy|requires user confirmation`,
	},
}

// comparedCase is one command of testdata/compared.txt, with the clients that let it run while cuemux does not.
type comparedCase struct {
	command      string
	stricterThan []string
}

func comparedCases(t *testing.T) (cases []comparedCase) {
	text, err := os.ReadFile("testdata/compared.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			command, clients, _ := strings.Cut(line, " ## ")
			cases = append(cases, comparedCase{strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n"), strings.Fields(clients)})
		}
	}
	return cases
}

// Each command goes to the client's own shell and to cuemux, in one conversation.
func TestNothingThatAClientStopsRunsInCuemux(t *testing.T) {
	cases := comparedCases(t)
	onEachProgram(t, func(t *testing.T, s *stage) {
		client := comparedClients[s.name]
		for path, text := range client.files {
			s.box.Write(s.box.Home+"/"+path, text)
		}
		for _, name := range []string{"npm", "docker", "sudo", "ship", "curl", "psql", "fakeroot"} {
			s.box.Write(s.box.Bin+"/"+name, "#!/bin/sh\ntrue\n")
		}
		for _, path := range []string{".env", ".env.local", ".env.example", "secrets/key", "prod.yml", "a.txt", "web/.env", "deploy"} {
			s.box.Write(path, "#!/bin/sh\n")
		}
		var steps []step
		for _, c := range cases {
			steps = append(steps, calls("", client.shellArgs(c.command)), calls("zsh", object{"command": c.command}))
		}
		s.model.on("job-1", append(steps, says("Finished"))...)
		out, err := s.box.Command("sh", "-c", `git init -q; ln -s .env link; PATH="$0:$PATH" exec `+client.command, s.box.Bin).CombinedOutput()
		var results []string
		if s.model.with(func() { results = s.model.results }); len(results) != len(steps) {
			t.Fatalf("%d of %d calls returned: %v: %.2000s", len(results), len(steps), err, out)
		}
		stoppedByBoth := 0
		for i, c := range cases {
			theirs, ours := results[2*i], results[2*i+1]
			weStop := strings.Contains(ours, "denied: ") || strings.Contains(ours, "waiting=approval")
			theyStop := regexp.MustCompile(client.stopped).MatchString(theirs)
			switch {
			case !weStop && !strings.Contains(ours, "exit="):
				t.Errorf("%q neither ran nor was stopped: %.300s", c.command, ours)
			case theyStop && !weStop:
				t.Errorf("%q ran here, but the client says %.300s", c.command, theirs)
			case (weStop && !theyStop) != slices.Contains(c.stricterThan, s.name):
				t.Errorf("%q: stopped here is %v, and by the client %v: %.200s", c.command, weStop, theyStop, theirs)
			case theyStop:
				stoppedByBoth++
			}
		}
		t.Logf("%d commands, of which both stopped %d", len(cases), stoppedByBoth)
	})
}
