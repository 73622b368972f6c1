package agents

import (
	"slices"
	"strings"
	"testing"
)

func TestAgentsAreKnownByTheirArguments(t *testing.T) {
	const id = "0199aabb-1234-4abc-8def-0123456789ab"
	profiles := load(t, "")
	for line, want := range map[string]string{
		"claude --permission-mode manual":                             "claude",
		"claude --resume ID":                                          "claude ID",
		"/opt/claude/versions/2.1.358 -r ID":                          "claude ID",
		"node /lib/@anthropic-ai/claude-code/cli.js --resume=ID":      "claude ID",
		"claude --session-id ID fix":                                  "claude ID",
		"claude -c":                                                   "claude",
		"claude --resume name explain ID":                             "claude",
		"node /pkg/.bin/codex resume ID":                              "codex ID",
		"/vendor/bin/codex --no-daemon resume --model m ID":           "codex ID",
		"codex resume --last":                                         "codex",
		"codex fork ID":                                               "codex",
		"/usr/bin/node --max-old-space-size=12051 /.bin/gemini -r ID": "gemini ID",
		"gemini --resume latest":                                      "gemini",
		"pi --session ID":                                             "pi ID",
		"node /pkg/.bin/copilot --resume=ID":                          "copilot ID",
		"opencode -s ses_d4c29Ab":                                     "opencode ses_d4c29Ab",
		"goose session":                                               "goose",
		"vim claude":                                                  "",
		"node server.js codex":                                        "",
		"/home/claude/bin/tool":                                       "",
		"claude-monitor":                                              "",
		"":                                                            "",
	} {
		args, got := strings.Fields(strings.ReplaceAll(line, "ID", id)), ""
		if p := profiles.Identify(args); p != nil {
			got = strings.TrimSpace(p.Name + " " + strings.ReplaceAll(p.ResumeID(args), id, "ID"))
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestOverridingOneKeyKeepsTheOthers(t *testing.T) {
	claude := load(t, "version = '1'\n[agents.claude]\nworking_footer = 'busy'\n").named("claude")
	for footer, want := range map[string]State{"busy": Working, "esc to interrupt": Idle} {
		if got := claude.Read(NewScreen(rule+"❯\n"+rule+footer, "")).State; got != want {
			t.Errorf("%q: got %s", footer, got)
		}
	}
}

func TestAUsersProfileOfANewlyBuiltInAgentStaysAsItWas(t *testing.T) {
	const own = "[agents.pi]\nprocess = '(^|/)pi$'\nprompt = '^pi> ?'\n"
	if got := load(t, own).named("pi").Read(NewScreen("hello\npi>", "")).State; got != Idle {
		t.Errorf("the user's profile reads %s", got)
	}
	if got := load(t, "[agents.pi]\nworking = 'busy'\n").named("pi").Transcript(); got != "pi" {
		t.Errorf("one key dropped the others: the transcript is %q", got)
	}
}

func TestOnlyCodexsDaemonIsShared(t *testing.T) {
	for line, want := range map[string]bool{
		"/home/a b/bin/codex app-server --listen unix://": true, "codex-x86_64-linux -c a=b app-server": true,
		"codex --no-daemon": false, "vim codex/app-server": false, "node app-server": false,
	} {
		if IsSharedDaemon(strings.Fields(line)) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

var mistakes = map[string]string{
	"\n[agents.claude]\nprompt = '('\n":               "line 3: error parsing regexp",
	"[agents.claude]\n\n\npromt = 'x'\n":              `line 4: "agents.claude.promt" is not a key`,
	"[agents.claude]\nprompt = 'open\n":               "line 2:",
	"[agents.claude]\nqueue_key = 'escape'\n":         "line 2: queue_key is",
	"[agents.claude]\nbox_gap = -1\n":                 "line 2:",
	"[agents.claude]\nprompt = ['a']\n":               "line 2:",
	"[agents.claude]\nprompt = 'a'\nprompt = 'b'\n":   "line 3:",
	"# mine\nversion = 2\n":                           "line 2: this cuemux reads version 1",
	"[claude]\nprompt = 'x'\n":                        "line 1:",
	"version = 1\n\n[agents.aider]\nprompt = '^> '\n": `line 3: the agent "aider" needs a process`,
}

func TestMistakesAreReportedWithTheirLine(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Load([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if profiles, err := Load([]byte(text)); err == nil && profiles.named("claude") == nil {
			t.Error("a built-in profile is gone")
		}
	})
}

func TestOnlyTheSignsOfNestingAreUnset(t *testing.T) {
	kept := []string{"ANTHROPIC_API_KEY=k", "CLAUDE_CODE_USE_BEDROCK=1", "CODEX_HOME=/c", "GEMINI_API_KEY=k"}
	all := append([]string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=x", "CODEX_THREAD_ID=x", "GEMINI_CLI=1"}, kept...)
	if got := load(t, "").Outermost(all); !slices.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
}

func (ps Profiles) named(name string) *Profile {
	return ps.first(func(p *Profile) bool { return p.Name == name })
}
