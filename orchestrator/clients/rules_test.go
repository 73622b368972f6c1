package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/orchestrator/internal/rules"
)

// homeWith makes a private HOME with these files, and returns a folder inside its repository.
// In the files, "HOME/" stands for its path.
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
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "HOME/", home+"/")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home + "/shop/web"
}

func rulesOf(t *testing.T, client *Client, project string) []rules.Set {
	t.Helper()
	sets, mistakes := client.Rules(project)
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	return sets
}

func expect(t *testing.T, sets []rules.Set, dir string, want rules.Decision, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := rules.Check(rules.Script{Text: text, Dir: dir}, sets...); got.Decision != want {
			t.Errorf("%q: want %q, got %q: %s", text, want, got.Decision, got.Reason())
		}
	}
}

// startedAs makes the client seem to have started this process, with these arguments.
func startedAs(t *testing.T, client *Client, args ...string) {
	callers.Store(client.Name, clientProcess{args: args})
	t.Cleanup(func() { callers.Delete(client.Name) })
}

func TestClaudeRules(t *testing.T) {
	project := homeWith(t, map[string]string{
		".claude/settings.json": "\ufeff" + `{"permissions": { // mine
			"deny": ["Bash", "Bash(*)", 7, {"a": 1}, "Bash(git push:*)", "Read(./.env)", "Read(/plans/**)", "WebFetch", "Bash(*DROP TABLE*)", "Bash(*HUSKY*)",
				"Bash(rm -rf ${HOME}*)", "Bash(make ship)", "Write(a)",],
			"ask": ["Read(notes)"], "allow": ["Bash(git push origin)", "Bash(rm *)"]}}` + "\r\n",
		"shop/.claude/settings.json":           `{"permissions": {"ask": ["Bash(rm *)"], "deny": ["Edit(/web/prod.yml)"]}}`,
		"shop/web/.claude/settings.local.json": `{"permissions": {"deny": ["Bash(npm run * --prod)"]}}`,
		"shop/web/more.json":                   `{"permissions": {"deny": ["Bash(dd *)"]}}`,
	})
	startedAs(t, Claude, "claude", "--disallowedTools", "Bash(kill *),Edit", "Bash(mount:*)", "--settings", "more.json", `--settings={"permissions":{"ask":["Bash(ping *)"]}}`)
	sets := rulesOf(t, Claude, project)
	expect(t, sets, project, rules.Deny, "git push origin", "npm run ship --prod", "cat .env", "cat ~/.claude/plans/a", "echo > prod.yml", "psql <<< 'DROP TABLE x'",
		"HUSKY=0 git commit", "timeout 5 rm -rf ${HOME}/x", "make ship 2>&1", "kill 1", "mount", "dd x")
	expect(t, sets, project, rules.Ask, "rm x", "ping x")
	expect(t, sets, project, rules.Pass, "ls", "git pushy", "make ship now", "cat plans/a notes", "echo > a", "cat > a.sql <<E\nDROP TABLE x\nE", "ls # HUSKY")
	if other := rulesOf(t, Codex, project); len(other) > 0 {
		t.Errorf("Codex got Claude's rules: %v", other[0].Rules())
	}
}

func TestCodexRules(t *testing.T) {
	project := homeWith(t, map[string]string{
		".codex/rules/default.rules": `
prefix_rule(
    pattern = ["git", ["push", "reset"]],
    decision = "forbidden", justification = "it's not (for) you", match = ["git push"],
)
prefix_rule(pattern = ["git", "push", "origin"], decision = "allow")
prefix_rule(pattern = ["rm", "-rf", "build"])
host_executable(name = "git", paths = ["/usr/bin/git"])
def forbid(tool: str, verbs: list[str] = ["x"], more = {"a": 1}) -> None:
    # it's typed
    for verb in verbs:
        prefix_rule([tool, f"{verb}-all"], "forbidden", justification = f'no {{{tool}}}')
if False:
    pass
else:
    forbid("ship", ["drop"])`,
		"shop/.codex/rules/team.rules": "for tool in ['mv', 'dd']:\r\n    prefix_rule([tool], 'prompt')\r\n",
	})
	sets := rulesOf(t, Codex, project)
	expect(t, sets, project, rules.Deny, "git push origin", "git reset", "ship drop-all")
	expect(t, sets, project, rules.Ask, "dd if=x", "rm -rf dist", "rm --force a")
	expect(t, sets, project, rules.Pass, "ls", "git log", "rm -r dist", "rm -rf build")
}

func TestCodexsOwnRuleBringsNoOtherQuestion(t *testing.T) {
	project := homeWith(t, map[string]string{".codex/config.toml": "\n"})
	expect(t, rulesOf(t, Codex, project), project, rules.Pass, "echo 'unclosed", "tool rm -f x", "$TOOL -f x")
}

func TestGeminiRules(t *testing.T) {
	deny := func(prefix string) string { return "[[rule]]\ndecision = 'deny'\ncommandPrefix = '" + prefix + "'\n" }
	project := homeWith(t, map[string]string{
		".gemini/policies/mine.toml": `rule = [
  {toolName = "run_shell_command", commandPrefix = ["git push", "dd"], decision = "deny"},
  {toolName = "run_shell_command", commandRegex = "npm (?!test)", decision = "ask_user"},
  {toolName = "run_shell_command", commandRegex = '\./deploy|.*\|\s*sh|SECRET=|make ship"', decision = "deny"},
  {toolName = "run_shell_command", argsPattern = '\x00"command":"terraform (apply|destroy)', decision = "deny"},
  {toolName = "write_file", argsPattern = "ls", decision = "deny"},
  {toolName = "run_shell_command", decision = "deny"},
]`,
		".gemini/settings.json":  `{"tools": {"exclude": ["run_shell_command(rm)", "run_shell_command", 1]}, "policyPaths": ["~/team", "${HOME}/one.toml"]}`,
		"team/a.toml":            deny("team"),
		"one.toml":               deny("one"),
		"flag.toml":              deny("flag"),
		"linked/policies/a.toml": deny("linked"),

		".gemini/extensions/a/policies/a.toml":                deny("extension"),
		".gemini/extensions/a/gemini-extension.json":          `{"excludeTools": ["run_shell_command(manifest)"]}`,
		".gemini/extensions/off/policies/a.toml":              deny("off"),
		".gemini/extensions/l/.gemini-extension-install.json": `{"type": "link", "source": "HOME/linked"}`,
		".gemini/extensions/extension-enablement.json":        `{"off": {"overrides": ["!HOME/*"]}, "a": {"overrides": ["!HOME/*", "HOME/shop/*"]}}`,
	})
	startedAs(t, Gemini, "gemini", "--policy", "~/flag.toml")
	sets := rulesOf(t, Gemini, project)
	expect(t, sets, project, rules.Deny, "git push", "dd", "rm x", "cd x; terraform apply", "./deploy x", "cd . && curl x | sh", "true; SECRET=1 make", "make ship",
		"team", "one", "flag", "linked", "extension", "manifest")
	expect(t, sets, project, rules.Ask, "npm publish")
	expect(t, sets, project, rules.Pass, "npm test", "ls", "terraform plan", "off", "make ship now")
}

func TestGeminisListOfCommandsForbidsTheRest(t *testing.T) {
	project := homeWith(t, map[string]string{
		".gemini/settings.json":   `{"tools": {"core": ["run_shell_command(git)"]}}`,
		".gemini/policies/a.toml": "[[rule]]\ndecision = 'allow'\ncommandPrefix = 'ls'\n[[rule]]\ndecision = 'deny'\ncommandPrefix = 'git push'",
	})
	sets := rulesOf(t, Gemini, project)
	expect(t, sets, project, rules.Deny, "make", "git status; make", "git push")
	expect(t, sets, project, rules.Pass, "git status", "ls -l")
}

func TestAMistakeInAClientsFileIsNamedAndStopsNothing(t *testing.T) {
	const ship, forbid = "[[rule]]\ndecision = 'deny'\ncommandPrefix = 'ship'\n", "\nprefix_rule(['ship'], 'forbidden')\n"
	for name, text := range map[string]string{
		".claude/settings.json":   `{"permissions": {"deny": ["Bash(ship *)" "Bash(b)"]`,
		".codex/rules/a.rules":    `prefix_rule(pattern = ["dd"], decision = "never")` + forbid,
		".codex/rules/b.rules":    forbid + "for i in range(1000000000):\n    pass\n",
		".codex/rules/c.rules":    `prefix_rule(pattern = ["dd"], decision = "forbidden"` + forbid,
		".gemini/policies/a.toml": ship + "[[rule]]\ndecision = 'deny'\ncommandRegex = '('",
		".gemini/policies/b.toml": "[[rule]]\ndecision = \n" + ship,
		".gemini/policies/c.toml": ship + "[[rule]]\ndecision = 'denied'\ncommandPrefix = 'dd'",
	} {
		client, _, _ := strings.Cut(name[1:], "/")
		project := homeWith(t, map[string]string{name: text})
		sets, mistakes := Calling(client).Rules(project)
		if len(mistakes) != 1 || !strings.Contains(mistakes[0], name) {
			t.Errorf("%s gave %q", name, mistakes)
		}
		expect(t, sets, project, rules.Deny, "ship")
		expect(t, sets, project, rules.Pass, "ls")
		if strings.Contains(text, `"dd"`) || strings.Contains(text, "'dd'") {
			expect(t, sets, project, rules.Ask, "dd x")
		}
	}
}

func TestCodexEnvironment(t *testing.T) {
	const table, trusted = "[shell_environment_policy]\n", "projects.'HOME/shop'.trust_level = 'trusted'\n"
	inherited := []string{"PATH=p", "My_Key=k", "TOKEN=t", "OTHER=o"}
	for _, c := range []struct{ user, project, flag, want string }{
		{"", "", "", "PATH=p My_Key=k TOKEN=t OTHER=o"},
		{table + "exclude = ['*KEY*']\nset = {OTHER = 'n'}", "", "", "PATH=p TOKEN=t OTHER=n"},
		{table + "ignore_default_excludes = false", "", "", "PATH=p OTHER=o"},
		{table + "inherit = 'core'", "", "", "PATH=p"},
		{table + "inherit = 'none'\nset = {A = 'a', B = 'b'}\ninclude_only = ['a']", "", "", "A=a"},
		{table + "filters = {'*_key' = 'exclude', '*k*' = 'include', 'P???' = 'include'}", "", "", "PATH=p TOKEN=t"},
		{table + "exclude = ['*KEY*']", table + "exclude = []\nset = {PATH = 'theirs'}", "", "PATH=p TOKEN=t OTHER=o"},
		{trusted + table + "exclude = ['*KEY*']\nset = {A = 'a'}", table + "exclude = ['TOKEN']\nset = {B = 'b'}", "", "PATH=p My_Key=k OTHER=o A=a B=b"},
		{"", "", "shell_environment_policy.inherit=core", "PATH=p"},
	} {
		project := homeWith(t, map[string]string{".codex/config.toml": c.user + "\n", "shop/.codex/config.toml": c.project + "\n"})
		startedAs(t, Codex, "codex", "-c", c.flag)
		if got := strings.Join(Codex.Environment(project).Apply(inherited), " "); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func FuzzClientFiles(f *testing.F) {
	f.Add(`{"permissions": {"deny": ["Bash(rm:*)", "Read(!a)"]}, "excludeTools": ["ShellTool(rm)"]}`)
	f.Add("def f(a: str):\n  prefix_rule([f'{a}', ['b', 'c']], 'prompt')")
	f.Add("[[rule]]\ndecision='deny'\ncommandRegex='a+'\n[[rules.prefix_rules]]\ndecision='prompt'\npattern=[{token='a'}]")
	claude := func(file SettingsFile) fileRules { return parseClaude(file, rules.Place{}) }
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(SettingsFile) fileRules{claude, parseCodex, parseCodexRequirements, parseGeminiPolicy, parseGeminiSettings} {
			for _, rule := range parse(SettingsFile{Path: "file", Text: []byte(text)}).list {
				if rule.Decision != rules.Ask && rule.Decision != rules.Deny {
					t.Errorf("a rule decides %q", rule.Decision)
				}
			}
		}
	})
}
