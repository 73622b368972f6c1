package install

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"cuemux/panes/shell"
)

// claudeHooks are the events at which Claude Code runs `cuemux claude-hook`.
// plugin/hooks/hooks.json has the same.
var claudeHooks = []struct{ event, matcher string }{
	{"PostToolUseFailure", "^Bash$"},
	{"PreToolUse", "^(mcp__.*cuemux__.*|EnterWorktree|ExitWorktree)$"},
	{"PreToolUse", "^(Write|Edit|MultiEdit|NotebookEdit)$"},
	{"PostToolUse", "^mcp__.*cuemux__zsh(_poll)?$"},
	{"CwdChanged", ""},
}

// hookArguments end the hook's command. A binary that is gone or older must not
// fail the hook: status 2 would block the agent's call.
const hookArguments = " claude-hook 2>/dev/null || true"

type (
	hookGroup struct {
		Matcher string        `json:"matcher,omitempty"`
		Hooks   []hookCommand `json:"hooks"`
	}
	hookCommand struct {
		Type    string   `json:"type"`
		Command string   `json:"command"`
		Args    []string `json:"args,omitempty"`
	}
)

func isOurHook(hook *hujson.Value) bool {
	return strings.HasSuffix(jsonString(jsonAt(hook, "command")), hookArguments)
}

// ourHooks returns the commands of cuemux's hooks for an event and a matcher.
func ourHooks(settings *jsonDocument, event, matcher string) (commands []*hujson.Value) {
	for _, group := range jsonElements(settings.find("hooks", event)) {
		for _, hook := range jsonElements(jsonAt(&group, "hooks")) {
			if isOurHook(&hook) && jsonString(jsonAt(&group, "matcher")) == matcher {
				commands = append(commands, jsonAt(&hook, "command"))
			}
		}
	}
	return commands
}

// addClaudeHooks adds the hooks that are missing, and points the others at the program.
func addClaudeHooks(settings *jsonDocument, program string) {
	command := shell.Word(program) + hookArguments
	for _, hook := range claudeHooks {
		present := ourHooks(settings, hook.event, hook.matcher)
		for _, old := range present {
			if jsonString(old) != command {
				old.Value = hujson.String(command)
			}
		}
		if len(present) == 0 {
			settings.add(hookGroup{hook.matcher, []hookCommand{{Type: "command", Command: command}}}, "hooks", hook.event)
		}
	}
}

// removeClaudeHooks takes out cuemux's hooks, of any version, and what only held them.
func removeClaudeHooks(settings *jsonDocument) {
	removeHooks(settings, func(hook *hujson.Value) bool { return isOurHook(hook) || isRestoreHook(hook) })
}

func removeHooks(settings *jsonDocument, isOurs func(hook *hujson.Value) bool) {
	hooks := settings.find("hooks")
	if hooks == nil || hooks.Value.Kind() != '{' {
		return
	}
	for _, event := range slices.Clone(hooks.Value.(*hujson.Object).Members) {
		if removeElements(&event.Value, func(group *hujson.Value) bool { return removeElements(jsonAt(group, "hooks"), isOurs) }) {
			settings.remove("hooks", jsonString(&event.Name))
		}
	}
}
