package install

import (
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

// Without its wrapper Claude Code can start no command, server or ordinary hook, and the prefix
// cannot name a fallback, since servers get it as one file name. A hook with args is started
// directly. So one of those holds the wrapper's text, and writes it again when a session starts.
const (
	restoreEvent = "SessionStart"
	// restoreProgram only starts sh. A Claude Code too old for args runs it bare, where sh itself
	// would take the hook's input for code.
	restoreProgram = "nice"
	restoreScript  = `: cuemux; [ -e "$0" ] || { printf %s "$1" >"$0.$$" && chmod 755 "$0.$$" && mv "$0.$$" "$0"; }`
)

func hookArgs(hook *hujson.Value) (args []string) {
	if value := jsonAt(hook, "args"); value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), &args)
	}
	return args
}

func isRestoreHook(hook *hujson.Value) bool { return slices.Contains(hookArgs(hook), restoreScript) }

// keptWrapper returns the wrapper's path and text as the hook has them, or nothing.
func (s *claudeSettings) keptWrapper() (path, text string) {
	for _, group := range jsonElements(s.find("hooks", restoreEvent)) {
		for _, hook := range jsonElements(jsonAt(&group, "hooks")) {
			if args := hookArgs(&hook); len(args) == 5 && isRestoreHook(&hook) {
				return args[3], args[4]
			}
		}
	}
	return "", ""
}

func (s *claudeSettings) setRestoreHook(path, text string) {
	if keptPath, keptText := s.keptWrapper(); keptPath != path || keptText != text {
		removeHooks(s.jsonDocument, isRestoreHook)
		hook := hookCommand{Type: "command", Command: restoreProgram, Args: []string{"sh", "-c", restoreScript, path, text}}
		s.add(hookGroup{Hooks: []hookCommand{hook}}, "hooks", restoreEvent)
	}
}
