package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// homeWith makes a private HOME with these files, and returns a folder inside its repository.
func homeWith(t *testing.T, files map[string]string) (project string) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"} {
		t.Setenv(name, "")
	}
	files["shop/.git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home + "/shop/web"
}

func rulesOf(t *testing.T, client, project string) []Set {
	t.Helper()
	sets, err := OfClient(client, project)
	if err != nil {
		t.Fatal(err)
	}
	return sets
}

func TestClaudeRules(t *testing.T) {
	project := homeWith(t, map[string]string{
		".claude/settings.json": "\ufeff" + `{"permissions": { // mine
			"deny": ["Bash", "Bash(*)", "Bash(git push:*)", "Read(./.env)", "WebFetch",], "allow": ["Bash(git push origin)", "Bash(rm *)"]}}` + "\r\n",
		"shop/.claude/settings.json":           `{"permissions": {"ask": ["Bash(rm *)"]}}`,
		"shop/web/.claude/settings.local.json": `{"permissions": {"deny": ["Bash(npm run * --prod)"]}}`,
	})
	sets := rulesOf(t, "claude-code", project)
	expect(t, sets, Deny, "git push origin", "npm run ship --prod")
	expect(t, sets, Ask, "rm x")
	expect(t, sets, Pass, "ls", "git pushy", "cat .env")
	if other := rulesOf(t, "codex-mcp-client", project); len(other) > 0 {
		t.Errorf("Codex got Claude's rules: %v", other[0].Rules())
	}
}

func TestCodexRules(t *testing.T) {
	sets := rulesOf(t, "codex-mcp-client", homeWith(t, map[string]string{
		".codex/rules/default.rules": `
prefix_rule(pattern = ["git", ["push", "reset"]], decision = "forbidden", justification = "no", match = ["git push"])
prefix_rule(pattern = ["git", "push", "origin"], decision = "allow")
prefix_rule(pattern = ["ls"])
host_executable(name = "git", paths = ["/usr/bin/git"])`,
		"shop/.codex/rules/team.rules": "for tool in ['rm', 'dd']:\n    prefix_rule([tool], 'prompt')\n",
	}))
	expect(t, sets, Deny, "git push origin", "git reset")
	expect(t, sets, Ask, "dd if=x")
	expect(t, sets, Pass, "ls", "git log")
}

func TestGeminiRules(t *testing.T) {
	sets := rulesOf(t, "gemini-cli-mcp-client", homeWith(t, map[string]string{
		".gemini/policies/mine.toml": `
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git push", "dd"]
decision = "deny"
[[rule]]
toolName = "run_shell_command"
commandRegex = "npm (?!test)"
decision = "ask_user"
[[rule]]
toolName = "run_shell_command"
argsPattern = '"command":"terraform (apply|destroy)'
decision = "deny"
[[rule]]
toolName = "write_file"
argsPattern = "ls"
decision = "deny"
[[rule]]
toolName = "run_shell_command"
decision = "deny"`,
		".gemini/settings.json": `{"tools": {"exclude": ["run_shell_command(rm)", "run_shell_command"]}}`,
	}))
	expect(t, sets, Deny, "git push", "dd", "rm x", "cd x; terraform apply")
	expect(t, sets, Ask, "npm publish")
	expect(t, sets, Pass, "npm test", "ls", "terraform plan")
}

func TestABrokenClientFileIsAnError(t *testing.T) {
	for name, text := range map[string]string{
		".claude/settings.json":   `{"permissions": {"deny": "Bash(rm *)"}}`,
		".codex/rules/a.rules":    `prefix_rule(pattern = ["rm"], decision = "never")`,
		".codex/rules/b.rules":    "for i in range(1000000000):\n    pass\n",
		".codex/rules/c.rules":    `prefix_rul(pattern = ["rm"], decision = "forbidden")`,
		".gemini/policies/a.toml": "[[rule]]\ndecision = \"deny\"\ncommandRegex = \"(\"",
		".gemini/policies/c.toml": "[[rule]]\ndecision = 'denied'\ncommandPrefix = 'rm'",
		".gemini/policies/b.toml": "[[rule]\n",
	} {
		client, _, _ := strings.Cut(name[1:], "/")
		if _, err := OfClient(client, homeWith(t, map[string]string{name: text})); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func FuzzClientFiles(f *testing.F) {
	f.Add(`{"permissions": {"deny": ["Bash(rm:*)"]}, "excludeTools": ["ShellTool(rm)"]}`)
	f.Add(`prefix_rule(["a", ["b", "c"]], "prompt")`)
	f.Add("[[rule]]\ndecision='deny'\ncommandRegex='a+'\n[[rules.prefix_rules]]\ndecision='prompt'\npattern=[{token='a'}]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string, []byte) ([]Rule, error){parseClaude, parseCodex, parseCodexRequirements, parseGeminiPolicy, parseGeminiSettings} {
			list, _ := parse("file", []byte(text))
			for _, rule := range list {
				if rule.Decision != Ask && rule.Decision != Deny {
					t.Errorf("a rule decides %q", rule.Decision)
				}
			}
		}
	})
}
