package rules

import "strings"

func claudeSources(user string, projects []string) []source {
	managed := systemFolder("claude-code", "ClaudeCode")
	sources := []source{
		{managed + "/managed-settings.json", parseClaude},
		{managed + "/managed-settings.d/*.json", parseClaude},
		{user + "/settings.json", parseClaude},
	}
	for _, dir := range projects {
		sources = append(sources, source{dir + "/.claude/settings.json", parseClaude}, source{dir + "/.claude/settings.local.json", parseClaude})
	}
	return sources
}

// parseClaude reads rules such as "Bash(git push *)". A final ":*" is the older
// spelling of " *".
func parseClaude(path string, text []byte) (list []Rule, err error) {
	var settings struct{ Permissions struct{ Deny, Ask []string } }
	if err := decodeJSON(text, &settings); err != nil {
		return nil, err
	}
	add := func(decision Decision, entries []string) {
		for _, entry := range entries {
			glob := argumentOf(entry, "Bash")
			if prefix, found := strings.CutSuffix(glob, ":*"); found {
				glob = prefix + " *"
			}
			if !coversEverything(glob) {
				list = append(list, Rule{Decision: decision, Text: entry, File: path, Glob: strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(glob)})
			}
		}
	}
	add(Deny, settings.Permissions.Deny)
	add(Ask, settings.Permissions.Ask)
	return list, nil
}

// argumentOf returns x for "tool(x)", and "" for any other entry.
func argumentOf(entry, tool string) string {
	argument, found := strings.CutPrefix(strings.TrimSpace(entry), tool+"(")
	if !found {
		return ""
	}
	return strings.TrimSuffix(argument, ")")
}
