package install

import (
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

// If the wrapper is deleted, Claude Code can start no command, server or ordinary hook. The prefix
// cannot include a fallback, since for servers it is taken as one file name. But a hook that has
// args is started without the prefix. So such a hook holds the wrapper's text, and writes the
// file again when a session starts.
const (
	restoreEvent = "SessionStart"
	// restoreProgram only starts sh. A Claude Code that is too old for args runs the program with
	// none. That is harmless with nice, whereas sh would run the hook's input as code.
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
