package workers

import (
	"testing"

	"cuemux/prompts/agents"
)

func TestArgumentsGoToTheAgentInACommandLine(t *testing.T) {
	profiles, _ := agents.Load(nil)
	for line, want := range map[string]string{
		"claude":                                 "claude NEW",
		"A=1 claude --model 'opus' # the best":   "A=1 claude --model 'opus' NEW # the best",
		"cd é && exec codex -m x 2>log; read x":  "cd é && exec codex -m x NEW 2>log; read x",
		"npx -y @openai/codex@latest --search":   "npx -y @openai/codex@latest --search NEW",
		"timeout 1h claude --model opus":         "timeout 1h claude --model opus NEW",
		"env -u X nice -n 5 pnpm dlx codex":      "env -u X nice -n 5 pnpm dlx codex NEW",
		"ssh box claude":                         "holds a task",
		"my-alias --fast":                        "my-alias --fast NEW",
		"echo claude; ./start":                   "",
		"claude (":                               "",
		"claude 'fix it'":                        "holds a task",
		"claude fix":                             "holds a task",
		"gemini -i 'fix it'":                     "holds a task",
		"codex resume --last":                    "holds a task",
		"opencode --session ses_1 --model a/b-c": "holds a task",
	} {
		got, call := "", parseAgentCall(line, profiles)
		if call.mayHoldTask() {
			got = "holds a task"
		} else if call.found() {
			got = call.withArgs([]string{"NEW"})
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	for line, want := range map[string]string{"env A=1 codex exec hi": "--no-daemon", "codex --no-daemon": "", "codex --remote ws://localhost": "", "claude": ""} {
		if got := parseAgentCall(line, profiles).noDaemonFlag(); got != want {
			t.Errorf("%q: the flag is %q, want %q", line, got, want)
		}
	}
}
